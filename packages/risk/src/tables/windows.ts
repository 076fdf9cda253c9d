// PowerShell and cmd are not parsed. Their destructive commands are known by name.
import type { Level } from "../rating.ts";

export const WINDOWS_COMMAND =
  /^((remove|invoke|stop|clear|format|set|restart|get|new|add|initialize|start)-\w+|del|erase|rd|ri|rmdir|format|diskpart|iex|iwr|irm|reg|taskkill|vssadmin|bcdedit|cipher|sc|net|netsh|schtasks|icacls|takeown|certutil|wmic|robocopy)(\.exe)?$/i;

export const WINDOWS_DELETE =
  /\b(remove-item|ri|del|erase|rd)\s|\b(rm|rmdir)\s[^\n]{0,200}(\/s\b|-recurse)|\]::Delete\(/i;
export const WINDOWS_WIDE =
  /\s["']?([a-z]:[\\/]{0,2}((Windows(\\System32)?|Users(\\\w+)?|Program Files)\\?)?|(~|\$HOME|\$env:USERPROFILE|%USERPROFILE%)[\\/]?)(\*(\.\*)?)?["']?(\s|$)/i;
export const WINDOWS_DOWNLOAD = /\b(iwr|irm|invoke-webrequest|invoke-restmethod|download(string|file)|curl|wget)\b/i;
export const WINDOWS_EVALUATE = /\b(iex|invoke-expression)\b/i;

export const WINDOWS_SIGNS: [RegExp, Level, string][] = [
  [
    /\b(format-volume|clear-disk|remove-partition|initialize-disk|diskpart)\b|\bformat(\.com)?\s+[a-z]:|cipher\s+\/w/i,
    "critical",
    "Erases a disk",
  ],
  [/\bvssadmin\s+delete|\bbcdedit\b|shadowcopy\s+delete/i, "critical", "Removes the means to start or restore Windows"],
  [/[\\/]\.compa\b|COMPA_HOME/i, "critical", "Touches Code Compa's own files, which supervise this agent"],
  [
    /\b(stop-computer|restart-computer|stop-process|taskkill|(stop|remove|restart)-service)\b|\b(sc|net)\s+(stop|delete)\b/i,
    "high",
    "Stops programs or the computer",
  ],
  [/\breg(\.exe)?\s+(delete|add|import)\b|\b(set|remove|new)-itemproperty\b/i, "high", "Changes the registry"],
  [
    /\b(set-executionpolicy|set-mppreference|add-mppreference|takeown|icacls|netsh|(remove|new)-localuser)\b|\bnet\s+(user|localgroup)\s|schtasks\s+\/(create|delete)/i,
    "high",
    "Changes the system's settings",
  ],
  [/\b(clear-content|clear-recyclebin)\b|\brobocopy\b[^\n]{0,300}\/(mir|purge)/i, "high", "Discards what files hold"],
  [/(^|\s)-e(c|nc\w*)?\s+[a-z\d+/=]{8}/i, "high", "Runs code that is hidden by an encoding"],
  [/-method\s+(post|put|delete|patch)\b/i, "high", "Sends data to another computer"],
  [
    /\b(get-content|gc|type)\s[^\n]{0,200}(\.env\b(?!\.example)|\.ssh|\.aws)/i,
    "high",
    "Reads a file that holds secrets",
  ],
];
