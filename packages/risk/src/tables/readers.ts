// The programs that may be `low`, with every option that they may have. programs/options.ts explains the notation.
import { byName } from "../call.ts";

export interface Reader {
  /** What its operands are: files that it prints, measures or only looks at, or text. */
  operands: "read" | "measure" | "look" | "text";
  options: string;
  /** Its second file is written. */
  writesSecond?: boolean;
  /** Each operand must match this. */
  only?: RegExp;
  /** It reads all below a folder. */
  deep?: boolean;
}

const NONE = /$^/;

export const READERS = byName<Reader>({
  cat: { operands: "read", options: "-AbeEnstTuv --number --show-all --squeeze-blank --number-nonblank" },
  "head tail": { operands: "read", options: "-#qvzfFr -nc= --lines= --bytes= --quiet --follow?" },
  wc: { operands: "measure", options: "-clmwL --lines --words --bytes --chars --max-line-length" },
  nl: { operands: "read", options: "-p -bdfhilnsvw=" },
  "tac rev": { operands: "read", options: "" },
  cut: {
    operands: "read",
    options: "-snz -bcdf= --delimiter= --fields= --characters= --complement --output-delimiter=",
  },
  sort: {
    operands: "read",
    options: `-bcCdfghiMmnRrsuVz -ktS= -oT> --output> --compress-program! --reverse --unique
      --numeric-sort --human-numeric-sort --version-sort --ignore-case --stable --key= --field-separator=`,
  },
  uniq: { operands: "read", writesSecond: true, options: "-cdDiuz -fsw= --count --repeated --unique --ignore-case" },
  xxd: { operands: "read", writesSecond: true, options: "-abeipu? -cgls=" },
  paste: { operands: "read", options: "-sz -d=" },
  comm: { operands: "read", options: "-123i" },
  join: { operands: "read", options: "-i -12aejotv=" },
  cmp: { operands: "read", options: "-bls -in= --silent --quiet" },
  diff: {
    operands: "read",
    deep: true,
    options: `-#abBcdeiNpqrstTuwyZ -CUWxI= --brief --recursive --unified? --color? --side-by-side --new-file --exclude=
      --ignore-all-space --ignore-case --ignore-blank-lines --suppress-common-lines --strip-trailing-cr --label=`,
  },
  column: { operands: "read", options: "-tx -sc=" },
  "fold fmt": { operands: "read", options: "-#s -w=" },
  "expand unexpand": { operands: "read", options: "-t=" },
  od: { operands: "read", options: "-abcdovx -AjNt=" },
  hexdump: { operands: "read", options: "-bcCdovx -ns=" },
  strings: { operands: "read", options: "-#a -nt=", only: /^[^@]/ },
  "md5sum sha1sum sha256sum sha512sum shasum cksum md5 b2sum": { operands: "measure", options: "-bq -a= --tag" },
  base64: { operands: "read", options: "-dD -w= -i< -o> --decode --wrap=" },
  ls: {
    operands: "look",
    options: `-1aAbBcCdfFgGhiklmnNopqQrRsStuUvxX --all --almost-all --color? --human-readable --recursive --reverse
      --directory --classify --group-directories-first --sort= --time-style= --full-time --ignore=`,
  },
  tree: { operands: "look", options: "-aCdDfFhinpsugrtJ --dirsfirst --noreport --gitignore --prune --du -LIP= -o>" },
  stat: { operands: "look", options: "-Ltx -cf= --format= --printf=" },
  file: { operands: "look", options: "-bhiL --brief --mime --mime-type --mime-encoding" },
  du: {
    operands: "look",
    options: "-abchkmsx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size",
  },
  df: { operands: "look", options: "-ahHiklmPT" },
  "realpath readlink": { operands: "look", options: "-efmnqs --relative-to=" },
  "basename dirname": { operands: "text", options: "-a -s=" },
  tr: { operands: "text", options: "-cCdst" },
  seq: { operands: "text", options: "-#w -s=" },
  sleep: { operands: "text", options: "" },
  expr: { operands: "text", options: "-#" },
  date: { operands: "text", only: /^\+/, options: "-uR -I? -d= -f< --file< --utc --date= --iso-8601? --rfc-3339=" },
  "which whereis type": { operands: "text", options: "-apt" },
  "whoami nproc uptime arch tty hostname": { operands: "text", only: NONE, options: "" },
  uname: { operands: "text", only: NONE, options: "-amnoprsv" },
  id: { operands: "text", options: "-gGnu" },
  pwd: { operands: "text", only: NONE, options: "-LP" },
  "true false : exit wait": { operands: "text", options: "" },
});

export const GREP = `-#abcEFGhHiIlLnoPqrRsUvwxzZ -ABCem= -f< --regexp= --file< --include= --exclude= --exclude-dir= --color?
  --colour? --recursive --dereference-recursive --line-number --ignore-case --invert-match --count --word-regexp
  --line-regexp --files-with-matches --files-without-match --only-matching --quiet --silent --no-messages --no-filename
  --with-filename --extended-regexp --fixed-strings --perl-regexp --max-count= --context? --after-context= --text
  --before-context= --line-buffered --null --binary-files=`;

export const RIPGREP = `-.0abcFhHiIlLnNopPqsSuUvwx -ABCdeEgjmMrtT= -f< --regexp= --file< --glob= --iglob= --type= --type-not=
  --files --hidden --no-ignore --no-ignore-vcs --unrestricted --follow --line-number --no-line-number --ignore-case
  --smart-case --case-sensitive --fixed-strings --word-regexp --count --count-matches --files-with-matches --json
  --files-without-match --only-matching --invert-match --context= --after-context= --before-context= --max-count=
  --max-depth= --max-columns= --color= --heading --no-heading --column --vimgrep --multiline --multiline-dotall --pcre2
  --sort= --stats --trim --quiet --no-filename --with-filename --replace= --type-list --no-messages --pre! --hostname-bin!`;

export const FD = `-0aFgHiIlpsu -detES= --hidden --no-ignore --glob --full-path --absolute-path --type= --extension=
  --exclude= --max-depth= --size= --changed-within= --color=`;

export const JQ = `-acCejMnrRsS --raw-output --compact-output --slurp --null-input --sort-keys --exit-status --raw-input
  --join-output --tab --indent= --monochrome-output`;

export const SED = `-nErsuz -i? -e= -f< --quiet --silent --regexp-extended --null-data --in-place? --expression= --file<`;

/** The tests of `find` that change nothing, by how many words follow. */
export const FIND_TESTS = byName({
  [`( ) ! , -a -and -o -or -not -print -print0 -prune -quit -ls -empty -true -false -readable -writable -executable
    -depth -xdev -mount -daystart -nouser -nogroup`]: 0,
  [`-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -size -mtime -mmin -atime
    -amin -ctime -cmin -newer -newermt -perm -user -group -links -inum -lname -printf`]: 1,
});
