export const LOOPBACK = /^(localhost|[\w-]+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/i;
export const METADATA = /^(169\.254\.\d+\.\d+|metadata\.google\.internal|100\.100\.100\.200|\[fd00:ec2::254\])$/i;
export const COLLECTOR = /(^|\.)(webhook\.site|requestbin\.\w+|pipedream\.net|oast\.\w+|burpcollaborator\.net)$/i;
export const BRIDGE_CALL = /\/codecompa\.v\d+\./i;

/** The shapes of well-known keys. */
export const SECRET_VALUE =
  /\b(AKIA[A-Z\d]{16}|gh[pos]_[A-Za-z\d]{30}|github_pat_\w{20}|sk-(ant|proj)-[\w-]{20}|xox[bp]-\d{8})/;

// Only the options that take a value; programs/options.ts explains the notation.
export const CURL = `-dFHXuAbeomwxrCEUYyz= -TK< -cD> --data= --data-binary= --data-raw= --data-ascii= --data-urlencode= --form=
  --json= --header= --request= --user= --output= --output-dir= --url= --upload-file< --config< --unix-socket< --cookie-jar>
  --dump-header> --max-time= --connect-timeout= --retry= --retry-delay= --write-out= --proxy= --proto= --user-agent=
  --cookie= --cacert= --cert= --key= --resolve= --referer= --remote-name --get --head`;

export const WGET = `-OPTtUe= -i< -oa> --output-document= --directory-prefix= --post-data= --body-data= --post-file< --body-file<
  --method= --header= --timeout= --tries= --user-agent=`;

export const SSH = "-bBcDEeFiIJLlmOopQRSWw=";
