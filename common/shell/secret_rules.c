#include "common/shell/secret_rules.h"

#include <stddef.h>

// clang-format off

// ---- Values

// The start of a value that is spelled out, rather than taken from a variable, a file or a command.
#define LITERAL                                                                                    \
    "(\\$?'(?!\\$\\{?[a-z_]+\\}?[\"'\\s])[^'\\s|;]|(\\\\?\")?+([^\\s$`\"'|;&<>()]|"                \
    "\\$\\{\\w+:?[-=][^}$]|(\\$\\(|<\\(|`)(echo|printf)\\s[^$]))"
// The same, but for a path or a switch.
#define VALUE                                                                                      \
    "(?![\"']?(~?/[a-z.][\\w.-]*/|~/|\\.\\.?/|[\\w./-]+\\.(pem|key|crt|pub|json|ya?ml|txt|gpg|"    \
    "asc|p12)\\b|(true|false|yes|no|none|null)([\\s\"';]|$)))" LITERAL
#define ARGUMENT "\\s+(?!-)" VALUE
#define WORD "('[^']*'|\"[^\"]*\"|[^\\s|;&'\"])++"
// More of the same simple command, up to the start of a word.
#define LATER "(\\s+" WORD ")*?\\s+"
#define PROGRAM(names) "(?<![\\w.-])(" names ")"
#define EXACTLY(text) "(?-i:" text ")"
// An option of one letter, perhaps after others, with its value attached or apart.
#define SHORT(letters) LATER EXACTLY("-[" letters "]") "[=\\s]*+(?!-)" VALUE
#define SHORT_APART(letters) LATER EXACTLY("-[a-zA-Z]*[" letters "]") ARGUMENT

// ---- Names, each from its telling word to its end

// These tell wherever they stand, unless the name ends by saying that it is about something else.
#define CLEAR_NAME                                                                                 \
    "(pass[_-]?(w(or)?d|phrase|code)|secret(?!ar)|token(?!s\\b|i[sz])|credential|"                 \
    EXACTLY("(?<![A-Z])(PASS|PWD?|AUTH|KEY)_") "|"                                                 \
    "(api|access|private|license|master|encryption|signing)[_-]?key)[\\w.-]*+"                     \
    "(?<!file|path|dir|stdin|[_-]fd|name|sock|url|uri|[_-]env|type|length|size|command|cmd|"     \
    "prompt|helper|store|authentication|ttl|arn|[_-]ref)"
// These are also parts of ordinary words, so they tell only at the end of a name.
#define VAGUE_NAME                                                                                 \
    "((?<!by|com|ask|ask-|become-|vault-|multi)pass(in|out)?|(?<!old|\\$|\\$\\{)pwd|psk|jwt|"      \
    EXACTLY("PW") "|dsn|webhook|"                                                                  \
    "(?<![a-z])(pw|pin|t?otp|pat|creds?|sig|signature|salt|bearer|cookies?|mnemonic)|auth|"        \
    "sess(ion)?_?id|(?<!sort-|sort_|partition-|hot|mon|public-|public_|recv-|host)key"             \
    "(?![=\\s]+[\\d.,]+[a-z]{0,2}(\\s|$)))[_-]?\\d?(?![\\w.-])"
// A vague one may also be the topic in front of a message.
#define NAME "(" CLEAR_NAME "|" VAGUE_NAME "(?!:(\\s\\w+){2}))"

// ---- Programs that read a secret from their standard input

#define READER                                                                                     \
    "(--?[\\w-]*(pass|token|secret|key)[\\w-]*([=\\s]+(-|0|/dev/stdin|stdin)(\\s|$))|"             \
    "--(with-token|([\\w-]*-)?stdin)\\b|vault\\s|"                                                 \
    PROGRAM("sudo") "(\\s+-\\w+)*?\\s+" EXACTLY("-[a-zA-Z]*S") "|"                                 \
    "(?<![\\w./-])(/\\w*/?s?bin/)?(\\w*passwd|su|sshpass|cryptsetup|kinit|login|secrets?|"         \
    "secret-tool|keyring|pass\\s+insert|gpg2?|ssh-add|openssl\\s+(enc|passwd)|wg)(\\s|$))"
#define PRINTER PROGRAM("echo|printf|yes") "(\\s+(-\\w+|[\"']?%s(\\\\n)?[\"']?))*+\\s+"

const char *const secret_rules[] = {
    // After a name: assignments, options, queries, headers, JSON and YAML.
    NAME "(\\\\?[\"'])?\\]?(\\+?=(?!=)|\\s+=\\s*|=>\\s*|\\s*:=?(?!:)\\s*)"
        "(?<!/passwd:|/secrets:)" VALUE,
    "(?<![^\\s\"'])--?+(?!no-|ask-|skip-|with-token|show-|list-|export-|gen(erate)?-)"
        "[\\w.-]*?" NAME "[\"']?" ARGUMENT,
    PROGRAM("set|setenv|setx|config|put|modify|connect|write") "(\\s+" WORD "){0,6}?"
        "\\s+[\\w./:@-]*?" NAME ARGUMENT,
    "name[\"']?\\s*[=:]\\s*[\"']?[\\w.-]*" CLEAR_NAME "[\"']?[,\\s]+[\"']?value",
    "--from-literal[=\\s]|--type[=\\s]+SecureString",
    PROGRAM("secrets?") "\\s+(set|put|create|add)" LATER "(-b|--body|--value)[=\\s]+" VALUE,

    // In headers and addresses.
    "authorization[\"']?\\s*[:=]\\s*[\"']?((bearer|basic|token|digest|\\w*key|bot)\\s+)?+" LITERAL,
    "\\bbearer\\s+(?!tokens?\\b|auth)[\\w.~+/-]{6}",
    "://[^\\s/:@]*:(?!\\d+[/?]|\\$\\{?\\w+\\}?@)[^\\s@]+@",
    "https?://[\\w-]{16,}@",
    "(?<![^\\s\"'=])(?!mailto:|npm:|docker:)[\\w.-]+:(?![/$])[^\\s@:/]+@(?!sha\\d)[a-z\\d]",
    "hooks\\.slack\\.com/\\w+/\\w|/api/webhooks/\\d|/webhookb2/|/bot\\d+:",

    // A user's name with a password.
    "(?<!\\S)--?((proxy-|http-)?user(name)?|login|basic)[=\\s]+[\"']?"
        "(?![\\d$]|root:root\\b)[^\\s:%]*[:%]" LITERAL,
    PROGRAM("curl|https?|xh|ab|lftp|hey") LATER EXACTLY("-[a-zA-Z]*[uUaAE]") "\\s*[\"']?"
        "[^\\s:,/]*[:,](?!//)" LITERAL,
    PROGRAM("curl") LATER "(-u|--user)[=\\s]*[\"']?[^\\s:$]+:[\"']?(\\s|$)",
    PROGRAM("curl") LATER EXACTLY("-b") "\\s*[\"']?[\\w.-]+=" LITERAL,
    "^(?!.*(mysql|mariadb)).*\\s(-u|--user(name)?)[=\\s]" WORD "\\s+-p\\s+(?![-\\d])" VALUE,
    PROGRAM("smb\\w+|rpcclient|net|winexe") LATER EXACTLY("-U") "\\s*[^\\s%]+%" LITERAL,
    PROGRAM("sqlplus|expdp|impdp|rman|sqlldr") LATER "[\"']?[\\w=]+/" LITERAL,

    // Options of one letter, which mean a password only to some programs.
    PROGRAM("mysql\\w*|mariadb[\\w-]*|7z[arz]?|(un)?rar") LATER EXACTLY("-h?p") LITERAL,
    PROGRAM("sshpass") "(\\s+-\\w+)*?" "\\s+" EXACTLY("-p") "\\s*" LITERAL,
    PROGRAM("mongo\\w*|login|useradd|usermod|cqlsh|rdesktop|influx|iscsiadm|ipatool")
        LATER EXACTLY("-p") "[=\\s]*+(?![-<>|]|\\w+\\s*<)" VALUE,
    PROGRAM("sqlcmd|bcp|[oit]sql|ipmitool|mosquitto_\\w+|(un)?zip|ssh-keygen") SHORT("P"),
    PROGRAM("(un)?zip") SHORT_APART("P"),
    PROGRAM("ssh-keygen") SHORT("N"),
    PROGRAM("(redis|valkey|keydb)-\\w+") SHORT("a"),
    PROGRAM("ldap\\w+|security") SHORT_APART("w"),
    PROGRAM("ldap\\w+") SHORT("w"),
    PROGRAM("ldappasswd|slappasswd") SHORT("sa"),
    PROGRAM("security\\s+[\\w-]+") SHORT("pP"),
    PROGRAM("snmp\\w+") SHORT("cAX"),
    PROGRAM("openssl") SHORT_APART("kK"),
    PROGRAM("w?l?x?freerdp\\d?") LATER "/p:" LITERAL,

    // Programs and statements that take one as a plain argument.
    PROGRAM("htpasswd") LATER EXACTLY("-[a-zA-Z]*b"),
    PROGRAM("mkpasswd|openssl\\s+passwd") "(\\s+(-m|-salt|-S|-in)\\s+\\S+|\\s+-\\S+)*+" ARGUMENT,
    PROGRAM("wpa_passphrase|add_user|change_password|authenticate_user") "\\s+" WORD ARGUMENT,
    PROGRAM("vault\\s+(login|(operator\\s+)?unseal)|(add-)?authtoken|requirepass|masterauth|"
            "storepasswd|(cargo|wandb)\\s+login|encrypt_string|(input|user|owner)_pw")
        "(\\s+-\\S+)*+(?!\\s+\\w+=)" ARGUMENT,
    PROGRAM("mysqladmin|mariadb-admin|nmcli|iwconfig|(redis|valkey)-cli") LATER
        "(password|key|auth)" ARGUMENT,
    PROGRAM("net\\s+user") "\\s+" WORD "\\s+(?!/)" VALUE,
    "\\bidentified\\s+(with\\s+\\w+\\s+)?(by|as)\\s",
    "\\b(user|role|login|set|with|encrypted)\\b.{0,80}\\bpassword\\s*\\(?\\\\?[\"']+[^\\s$\"']",
    "\\.(auth|login|set_?password|authenticate)\\(\\s*\\\\?[\"']",
    "\\b(machine|login)\\s+\\S+\\s+password\\s+" LITERAL,

    // Text that is printed into a program that reads a secret, or into a file named for one.
    PRINTER LITERAL "[^|]*\\|.*?" READER,
    PRINTER "[\"']?[^\\s:|$]+:" LITERAL "[^|]*\\|\\s*base64",
    PRINTER LITERAL "[^|>]*(>|\\|\\s*(sudo\\s+)?tee\\s)[^|;&]*"
        "(pass(w|ph|\\b)|secret|token|credential|netrc|[_.-]key\\b)",
    READER "[^|]*<<<\\s*" LITERAL,
    "<<<\\s*" LITERAL ".*?" READER,

    // Tokens that their issuers have given a shape.
    "(?<![\\w-])" EXACTLY("((gh[pousr]|github_pat|hf|npm|gsk|do[por]_v1|shp(at|ss|ca)|whsec|"
        "[sr]k_(live|test)|lin_api|dckr_pat|glsa|sntry[su])_[A-Za-z0-9_]{16}|"
        "(gl(pat|rt|dt|ptt)|xox[a-z]|xapp|pypi|tskey|sk-(ant|proj))-[\\w-]{10}|sk-[A-Za-z0-9]{16}|"
        "(AKIA|ASIA)[A-Z0-9]{16}|AIza[\\w-]{20}|(ya29|hv[sbr]|SG)\\.[\\w-]{16}|"
        "eyJ[\\w-]{8,}\\.[\\w-]{2}|AGE-SECRET-KEY-)"),
    "PRIVATE KEY-----|\\$(2[aby]\\\\?\\$\\d\\d|argon2\\w*|apr1|[156y])\\\\?\\$[\\w./=]{4}",

    // Random text that `randomness_of` would let pass: with signs, or a digest in a variable.
    "(?<![^\\s\"'=])(?=[^\\s\"']*\\d)(?=[^\\s\"']*[!@#^&*]\\w)"
        EXACTLY("(?=[^\\s\"']*[a-z][A-Z]|[^\\s\"']*[A-Z][a-z])((?![a-z]{4})[\\w!@#$%^&*?+=-]){14,}+")
        "(?![^\\s\"'])",
    "(?<![\\w-])(?!\\w*(sha|md5|hash|commit|rev|digest|sum|ref|tag|version))\\w+=[\"']?[\\da-f]{32}",

    // One who has a secret forgotten may spell it out.
    "nextsym.*forget",
    NULL,
};

const char digest_context_rule[] =
    PROGRAM("git(k|hub)?|gh|glab|tig|hg|jj|svn|go|cargo|pip3?|docker|podman|nerdctl|crictl|ctr|"
            "kubectl|helm|skopeo|nix|guix|gnu/store|restic|borg|journalctl|gpg2?|apt-key") "\\b|"
    "sha-?\\d|md5|b2sum|sum\\b|hash|digest|commit|\\brev\\b|fingerprint|"
    "(?<![^\\s=\"'])(?!\\w+://)[^\\s=]*/[\\w.-]*?[\\da-f]{24}";
// clang-format on
