// Values as JSON text.
#pragma once

#include "common/base/mem.h"
#include "nextsym.h"

// Text that is not UTF-8 becomes an array of bytes.
void json_append_text(byte_array *json, struct span text);
// It reads back exactly. An infinity becomes null.
void json_append_real(byte_array *json, double number);
void json_append_value(byte_array *json, const nextsym_value *value);
