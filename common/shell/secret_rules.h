// How secrets are written in commands, as regular expressions (PCRE2) that ignore letter case.
#pragma once

// A command that matches any of these may hold a secret. The list ends in NULL.
extern const char *const secret_rules[];
// In a command that matches this, a long hexadecimal number is a digest rather than a key.
extern const char digest_context_rule[];
