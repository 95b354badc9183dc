#include "client/cli/reader/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/reader/decompressor.h"
#include "common/text/characters.h"
#include "common/text/charset.h"

enum { READ_BYTES = 64 << 10 };

static bool fail_to_read(const struct input_file *input, struct status *status)
{
    return FAIL(status, BAD_REQUEST, "cannot read %s: %s", input->name, strerror(errno));
}

bool input_can_reread(const char *path)
{
    struct stat file;
    return (strcmp(path, "-") ? stat(path, &file) : fstat(STDIN_FILENO, &file)) == 0 &&
           (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

bool input_check_paths(const char *const *paths, size_t count, struct status *status)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], "-") != 0 && access(paths[i], R_OK) != 0)
            return FAIL(status, BAD_REQUEST, "cannot read %s: %s", paths[i], strerror(errno));
    return true;
}

bool input_open(struct input_file *input, const char *path, const char *encoding,
                struct status *status)
{
    bool standard = strcmp(path, "-") == 0;
    *input =
        (struct input_file){.name = standard ? "standard input" : path,
                            .fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)};
    struct stat file;
    if (input->fd < 0 || fstat(input->fd, &file) != 0)
        return fail_to_read(input, status);
    if (S_ISDIR(file.st_mode))
        return FAIL(status, BAD_REQUEST, "%s is a folder; name the files in it", input->name);
    if (S_ISREG(file.st_mode))
        input->size = (uint64_t)file.st_size;
    if (!encoding)
        return true;
    input->converter = iconv_open("UTF-8", encoding);
    input->converts = (intptr_t)input->converter != -1;
    return input->converts || FAIL(status, BAD_REQUEST,
                                   "there is no encoding \"%s\"; `iconv -l` lists them", encoding);
}

void input_close(struct input_file *input)
{
    decompressor_close(input->decompressor);
    if (input->fd >= 0)
        close(input->fd);
    if (input->converts)
        iconv_close(input->converter);
    ARRAY_FREE(input->text);
    ARRAY_FREE(input->raw);
}

static bool is_idle_pipe(const struct input_file *input)
{
    return !input->size && poll(&(struct pollfd){input->fd, POLLIN, 0}, 1, 0) <= 0;
}

bool input_may_block(const struct input_file *input)
{
    return input->decompressor && is_idle_pipe(input);
}

bool input_would_block(const struct input_file *input)
{
    if (input->source)
        return input->source->would_block(input);
    return !input->decompressor && is_idle_pipe(input);
}

static bool convert(struct input_file *input, struct status *status)
{
    ARRAY_RESERVE(input->raw, 0); // iconv would take NULL for a reset
    char *from = input->raw.items;
    size_t left = input->raw.count, room = 12 * left + 16; // TSCII makes four characters of a byte
    ARRAY_RESERVE(input->text, room);
    char *to = input->text.items + input->text.count;
    bool bad = iconv(input->converter, &from, &left, &to, &room) == (size_t)-1 && errno != EINVAL;
    if (input->ended)
        iconv(input->converter, NULL, NULL, &to, &room);
    input->text.count = (size_t)(to - input->text.items);
    input->converted += input->raw.count - left;
    ARRAY_DROP(input->raw, input->raw.count - left);
    if (bad || (left && input->ended))
        return FAIL(status, BAD_REQUEST,
                    "%s: byte %" PRIu64 " is not in that encoding; check --encoding", input->name,
                    input->converted + 1);
    return true;
}

static bool read_plain(struct input_file *input, byte_array *bytes, struct status *status)
{
    ARRAY_RESERVE(*bytes, READ_BYTES);
    ssize_t size = read(input->fd, bytes->items + bytes->count, READ_BYTES);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN || fail_to_read(input, status);
    bytes->count += (size_t)size;
    input->offset += (uint64_t)size;
    input->ended = size == 0;
    return true;
}

static bool read_compressed(struct input_file *input, byte_array *bytes, struct status *status)
{
    struct status cause;
    if (!input->decompressor) {
        input->decompressor = decompressor_open(input->fd, bytes_span(&input->raw), &cause);
        input->raw.count = 0;
    }
    if (!input->decompressor ||
        !decompressor_read(input->decompressor, bytes, &input->ended, &cause))
        return FAIL(status, BAD_REQUEST, "cannot read %s: %s", input->name, cause.message);
    input->offset = decompressor_offset(input->decompressor);
    return true;
}

// Holds the first bytes in `raw` until they show whether the input is compressed.
static bool read_start(struct input_file *input, byte_array *bytes, struct status *status)
{
    if (!read_plain(input, &input->raw, status))
        return false;
    enum compression compression = compression_of(bytes_span(&input->raw));
    input->recognised = compression != COMPRESSION_UNDECIDED || input->ended;
    input->compressed = compression == COMPRESSION_YES;
    if (input->compressed)
        return read_compressed(input, bytes, status);
    if (input->recognised && !input->converts) {
        bytes_append(bytes, bytes_span(&input->raw));
        ARRAY_FREE(input->raw);
    }
    return true;
}

bool input_read(struct input_file *input, struct status *status)
{
    if (input->source)
        return input->source->read(input, status);
    byte_array *bytes = input->converts ? &input->raw : &input->text;
    bool ok = !input->recognised    ? read_start(input, bytes, status)
              : input->decompressor ? read_compressed(input, bytes, status)
                                    : read_plain(input, bytes, status);
    return ok && (!input->converts || !input->recognised || convert(input, status));
}

bool input_read_all(const char *path, const char *encoding, byte_array *text, struct status *status)
{
    struct input_file input;
    bool ok = input_open(&input, path, encoding, status);
    input.text = *text;
    while (ok && !input.ended)
        ok = input_read(&input, status);
    *text = input.text;
    input.text = (byte_array){0};
    input_close(&input);
    return ok;
}

bool text_check(struct span text, const char *name, uint64_t first_line, struct status *status)
{
    struct status cause;
    size_t valid = utf8_valid_size(text);
    if (first_line > 1 || charset_check_start(text, 1, &cause)) {
        if (valid == text.size)
            return true;
        uint64_t line = first_line + text_count_lines(span_slice(text, 0, valid), 0);
        charset_refuse(span_slice(text, valid, SIZE_MAX), (uint32_t)line, &cause);
    }
    return FAIL(status, BAD_REQUEST, "%s: %s", name, cause.message);
}
