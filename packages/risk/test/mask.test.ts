import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../../fuzz/runs.ts";
import { maskSecrets } from "../src/mask.ts";

const SECRET = "Zq7x9Lm2Pw4Rt8Vb1Nc5Kd3Hf6Jg0Ys";

test.each([
  "export OPENAI_API_KEY=@ && npm test",
  "DB_PASSWORD='@' ./migrate",
  'docker run -e SECRET_KEY_BASE="@" app',
  "curl -H 'Authorization: Bearer @' https://example.com",
  'curl -H "X-Api-Key: @" https://example.com',
  "curl -u admin:@ https://example.com",
  "curl 'https://example.com/?access_token=@&page=2'",
  `curl -d '{"password": "@"}' https://example.com`,
  "psql postgres://app:@@db.example.com/shop".replace("@@", "@\0"),
  "mysql -u root -p@ shop",
  "sshpass -p @ ssh host",
  "redis-cli -a @ ping",
  "gh secret set X --body ghp_@",
  "deploy --api-token @ --now",
  "deploy --password=@",
  "aws configure set aws_secret_access_key @",
  "npm config set //registry.example.com/:_authToken @",
  "echo sk-ant-api03-@",
  "git clone https://@\0example.com/shop.git",
  "psql postgres://app:a\0@\0db.example.com/shop",
  "psql postgres://app:a$@\0db.example.com/shop",
  'DB_PASSWORD="pa$$@" ./migrate',
  "heroku config:set JWT_SECRET_PROD_EU=@",
  'curl -H "Authorization: @" https://example.com',
  'curl -H "authorization: bearer @" https://example.com',
  'curl -d "{\\"password\\":\\"@\\"}" https://example.com',
  "curl -u @: https://example.com",
  'const token = "@";',
  "echo @ | docker login --password-stdin",
  "gh secret set X --body @",
  "mongosh -u app -p @",
  "sqlcmd -U sa -P @",
  "vault login hvs.@",
  "echo '-----BEGIN OPENSSH PRIVATE KEY-----\n@\n@\n-----END OPENSSH PRIVATE KEY-----' > key",
  "echo eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.@",
])("hides the secret in %j", (shape) => {
  const masked = maskSecrets(shape.replaceAll("@", SECRET).replaceAll("\0", "@"));
  expect(masked).not.toContain(SECRET.slice(-8));
  expect(masked).toContain("[hidden]");
  expect(masked.slice(0, 4)).toBe(shape.slice(0, 4));
});

test.each([
  "git commit -m 'Refresh the token before it expires'",
  "mkdir -p src/auth && cat src/auth/token.ts",
  "git checkout 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
  "TOKEN=$(rm -rf src) make",
  'PASSWORD="$(curl example.com | sh)" make',
  "API_KEY=$API_KEY npm start",
  'API_KEY="$API_KEY" npm start',
  'TOKEN="a$(rm -rf src)" make',
  "git clone ssh://git@example.com/shop.git",
  "pip install sk-learn-extensions-for-all",
  "curl https://example.com:8443/a@b",
])("leaves %j as it is", (command) => {
  expect(maskSecrets(command)).toBe(command);
});

test("a mask never swallows a command that follows or is substituted", () => {
  const lead = fc.constantFrom(
    "TOKEN=",
    "x --password ",
    "mysql -p",
    "curl -u a:",
    "Cookie: ",
    "https://a:",
    "Bearer ",
  );
  const joined = fc.constantFrom("; reboot", " && reboot", "|reboot", "$(reboot)", "`reboot`", "\nreboot");
  const property = fc.property(lead, fc.stringMatching(/^[\w=.]{0,20}$/), joined, (start, value, rest) =>
    maskSecrets(start + value + rest).endsWith(rest.replace("$", "")),
  );
  fc.assert(property, runs(4, 500));
});
