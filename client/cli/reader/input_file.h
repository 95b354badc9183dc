// The one place where input is opened: a file or standard input, decompressed if need be, and
// converted to UTF-8 if --encoding names another encoding.
#pragma once

#include <iconv.h>

#include <stdint.h>

#include "common/base/mem.h"
#include "common/base/status.h"

struct input_file;

// Input that is made rather than read, as merged logs are. These stand in for the functions below.
struct input_source {
    bool (*read)(struct input_file *input, struct status *status);
    bool (*would_block)(const struct input_file *input);
};

struct input_file {
    struct input_source *source; // or NULL
    const char *name;            // for messages
    int fd;
    uint64_t size;   // of a regular file; otherwise 0
    uint64_t offset; // bytes read, before they are decompressed
    bool ended;
    byte_array text; // read, and not yet dropped

    bool recognised, compressed; // `recognised` once its first bytes have shown that
    struct decompressor *decompressor;

    bool converts;
    iconv_t converter;
    uint64_t converted; // bytes
    byte_array raw;     // the start of a character, or of a signature, that is not all here
};

// Whether it is a regular file or a folder, rather than a stream that can be read only once.
bool input_can_reread(const char *path);
// Fails unless all can be read, so that a wrong last name is found before the first is used.
bool input_check_paths(const char *const *paths, size_t count, struct status *status);

// A path of "-" is standard input. `encoding` may be NULL. Close it even if this fails.
bool input_open(struct input_file *input, const char *path, const char *encoding,
                struct status *status);
void input_close(struct input_file *input);
bool input_would_block(const struct input_file *input);
// Of a compressed pipe that cannot be told, since the decompressor may still hold some input.
bool input_may_block(const struct input_file *input);
// Reads once, adding to `text` or setting `ended`. A signal makes it do neither.
bool input_read(struct input_file *input, struct status *status);

// Appends all of a file to `text`.
bool input_read_all(const char *path, const char *encoding, byte_array *text,
                    struct status *status);
// Refuses UTF-16 and whatever else is not UTF-8, naming the line and the fix.
bool text_check(struct span text, const char *name, uint64_t first_line, struct status *status);
