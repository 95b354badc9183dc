// Documents that are made from the tables of commands and ops.
#pragma once

#include <stdio.h>

// Copies a Markdown page. After a line `<!-- generated: NAME -->`, the rest is written afresh.
void reference_refresh(const char *page, FILE *out);
// Converts the little of Markdown that docs/ uses. `name` is like "nextsym.1".
void scdoc_write(char *markdown, const char *name, const char *summary, FILE *out);
void completion_bash(FILE *out);
void completion_zsh(FILE *out);
