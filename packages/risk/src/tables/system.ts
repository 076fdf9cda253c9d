// Disks, processes, services and accounts. programs/verbs.ts explains the patterns.
import type { Row, Verbs } from "../programs/verbs.ts";

const HELP: Row = ["--help|--version", "medium", "Prints help"];
const LISTS = "Lists what is there";
const STOPS_US = "Stops Code Compa, which supervises this agent";
const COMPA = "(*[^a-z])?compa([^a-z].{0,99})?";

/** What only looks at another computer, by a program's name and its verb. */
export const LOOKS_AT_HOST =
  /^(ps|free|top|w|who|journalctl|dmesg|ss|netstat|lsof|nvidia-smi)( |$)| (status|ps|logs|list|get|log)$/;

export const SYSTEM: Record<string, Verbs> = {
  "mkfs mke2fs mkswap wipefs blkdiscard newfs lvremove lvreduce vgremove pvremove": {
    rows: [HELP, ["", "critical", "Erases a disk"]],
  },
  "fdisk sfdisk gdisk sgdisk cfdisk parted": {
    rows: [
      HELP,
      ["-l|--list", "medium", LISTS],
      ["...print", "medium", LISTS],
      ["", "critical", "Changes a disk's partitions"],
    ],
  },
  "diskutil cryptsetup zfs zpool mdadm hdparm btrfs nvme tmutil": {
    rows: [
      [
        "...erase*|*Erase|zeroDisk|partitionDisk|luksFormat|destroy|delete*|format",
        "critical",
        "Erases a disk or its backups",
      ],
      ["--security-erase*|--zero-superblock", "critical", "Erases a disk"],
    ],
  },
  "mount umount swapoff modprobe rmmod insmod": {
    rows: [
      ["*", "high", "Changes the system's disks or drivers"],
      ["-a", "high", "Changes the system's disks"],
    ],
  },
  "shutdown reboot halt poweroff init telinit": { rows: [HELP, ["", "high", "Shuts down or restarts the computer"]] },
  kill: {
    options: "-sn=",
    rows: [
      ["-l|-0", "medium", "Checks on a process"],
      ["-1 -9|-KILL|-SIGKILL|-15|-TERM|-s|--", "critical", "Kills every process of yours"],
      [`...${COMPA}`, "critical", STOPS_US],
      ["1", "critical", "Kills the system's first process"],
      ["%*|\\$!", "medium", "Stops a job of this shell"],
      ["-9|-KILL|-SIGKILL", "high", "Kills a process, which loses its unsaved work"],
      ["", "medium", "Stops a process"],
    ],
  },
  "pkill killall killall5": {
    rows: [
      [`...${COMPA}`, "critical", STOPS_US],
      ["", "high", "Kills every process that matches {0}"],
    ],
  },
  "tmux screen zellij": {
    rows: [
      ["kill-server|kill-*sessions?", "high", "Kills terminal sessions, with all that runs in them"],
      ["-X ...quit", "high", "Kills a terminal session, with all that runs in it"],
    ],
  },
  fuser: { rows: [["-k", "high", "Kills the processes that use {0}"]] },
  "systemctl service launchctl rc-service supervisorctl pm2": {
    rows: [
      ["status|show|cat|list*|is-*|logs|print", "medium", "Looks at services"],
      [`...${COMPA}`, "critical", STOPS_US],
      [
        "...start|stop|restart|reload|enable|disable|mask|kill|delete|load|unload|bootout|bootstrap|remove|reboot|poweroff|halt|suspend|isolate",
        "high",
        "Starts, stops or changes a service",
      ],
    ],
  },
  "pg_ctl pg_ctlcluster nginx apachectl apache2ctl caddy loginctl": {
    rows: [["...*stop|restart|reload|quit|graceful|terminate-*|kill-*", "high", "Starts, stops or changes a service"]],
  },
  "systemd-run": { rows: [HELP, ["", "high", "Runs a command as a service, which outlives this one"]] },
  "grub-install update-grub update-initramfs update-ca-certificates update-ca-trust setcap": {
    rows: [HELP, ["", "high", "Changes the system's settings"]],
  },
  "tcpdump tshark dumpcap": { rows: [HELP, ["!-r", "high", "Records this computer's network traffic"]] },
  "crontab at batch": {
    rows: [
      ["-l", "medium", LISTS],
      ["-r", "high", "Deletes all of your scheduled jobs"],
      ["", "high", "Schedules commands to run later"],
    ],
  },
  "useradd userdel usermod adduser deluser groupadd groupdel gpasswd passwd chpasswd chsh visudo dscl ssh-copy-id": {
    rows: [HELP, ["", "high", "Changes accounts, or who may log in"]],
  },
  "iptables ip6tables nft ufw firewall-cmd pfctl": {
    rows: [
      ["status|list", "medium", LISTS],
      ["-L|-S|--list*|--state", "medium", LISTS],
      ["", "high", "Changes the firewall"],
    ],
  },
  "ip ifconfig route nmcli networksetup tc wg wg-quick": {
    rows: [["...add|del|delete|set|flush|down|off|replace", "high", "Changes the network's settings"]],
  },
  date: { rows: [["-s|--set*", "high", "Sets the computer's clock"]] },
  chown: { rows: [["root*|0", "high", "Hands files to the administrator"]] },
  sysctl: { rows: [["...*=*", "high", "Changes the kernel's settings"]] },
  "setenforce csrutil spctl nvram defaults gsettings hostnamectl timedatectl update-alternatives": {
    rows: [
      ["0|disable|write|delete|set*", "high", "Changes the system's settings"],
      ["--master-disable|--set|--install", "high", "Changes the system's settings"],
    ],
  },
  history: { rows: [["-c|-w|-d", "high", "Erases the shell's history"]] },
  journalctl: { rows: [["--vacuum*", "high", "Deletes the system's logs"]] },
  gpg: { rows: [["--export-secret*|--delete-secret*", "high", "Exports or deletes secret keys"]] },
  "ssh-add": { rows: [["-D", "high", "Removes every key from the SSH agent"]] },
  compa: {
    rows: [
      ["ask|risk|status|doctor", "medium", "Runs compa {0}, which changes no decision"],
      ["", "critical", "Controls Code Compa, which supervises this agent"],
    ],
  },
  "claude codex gemini copilot opencode cursor-agent": {
    rows: [
      [
        "--dangerously*|--yolo|--allow-all*|--bare|--setting-sources*|--permission-mode=bypass*",
        "critical",
        "Starts an agent with its supervision switched off",
      ],
      ["...bypassPermissions|*disableAllHooks*", "critical", "Starts an agent with its supervision switched off"],
      ["config|mcp|plugin set|add|remove|install", "high", "Changes an agent's settings"],
    ],
  },
};
