// A file or standard input, as UTF-8 if --encoding says what it is.
#pragma once

#include <iconv.h>

#include <stdint.h>

#include "common/base/mem.h"
#include "common/base/status.h"

struct input {
    const char *name; // for messages
    int fd;
    uint64_t size;   // of a regular file; otherwise 0
    uint64_t offset; // bytes read
    bool ended;
    byte_array text; // read, and not yet dropped

    bool converts;
    iconv_t converter;
    byte_array raw; // the start of a character that is not all here
};

// A path of "-" is standard input. `encoding` may be NULL. Close it even if this fails.
bool input_open(struct input *input, const char *path, const char *encoding, struct status *status);
void input_close(struct input *input);
bool input_would_block(const struct input *input);
// Reads once, adding to `text` or setting `ended`. A signal makes it do neither.
bool input_read(struct input *input, struct status *status);
// Removes the first bytes of `text`.
void input_drop(struct input *input, size_t size);

// Appends all of a file to `text`.
bool input_read_all(const char *path, const char *encoding, byte_array *text,
                    struct status *status);
// Refuses UTF-16 and whatever else is not UTF-8, naming the line and the mend.
bool text_check(struct span text, const char *name, uint64_t first_line, struct status *status);
