#include "client/cli/logs/folder_watch.h"

#include <fcntl.h>
#include <sys/stat.h>

// The time of its birth tells a file from an earlier one that had its inode.
struct identity {
    uint64_t device, inode;
    int64_t seconds, nanoseconds;
};

// False while it is empty, and so does not yet show what it is.
static bool identify(const char *path, struct identity *identity)
{
    struct statx file = {0};
    if (statx(AT_FDCWD, path, 0, STATX_INO | STATX_SIZE | STATX_BTIME, &file) != 0)
        return false;
    *identity = (struct identity){(uint64_t)file.stx_dev_major << 32 | file.stx_dev_minor,
                                  file.stx_ino, file.stx_btime.tv_sec, file.stx_btime.tv_nsec};
    return file.stx_size;
}

static void add_if_log(const struct folder_watch *watch, const char *path, struct log_paths *found)
{
    enum file_kind kind;
    struct status cause;
    bool readable = path_find_kind(path, watch->encoding, &kind, &cause);
    if (readable && kind == FILE_TEXT)
        log_paths_add_one(found, path);
    else if (watch->seen && !readable && kind != FILE_COMPRESSED)
        output_note(watch->out, "%s; it is left out", cause.message);
    else if (watch->seen && kind == FILE_BINARY)
        output_note(watch->out, "%s is left out, since it is not UTF-8 text", path);
}

void folder_watch_look(struct folder_watch *watch, struct log_paths *found)
{
    struct log_paths files = {0};
    struct vocab *seen = vocab_new();
    ARRAY_EACH (folder, watch->folders.paths)
        log_paths_add_all(&files, *folder, &(struct status){0}); // files come and go meanwhile
    ARRAY_EACH (path, files.paths) {
        struct identity identity;
        struct span key = {(const char *)&identity, sizeof identity};
        if (!identify(*path, &identity) || vocab_find(seen, key) != SYMBOL_UNKNOWN)
            continue;
        vocab_add(seen, key);
        if (!watch->seen || vocab_find(watch->seen, key) == SYMBOL_UNKNOWN)
            add_if_log(watch, *path, found);
    }
    vocab_free(watch->seen);
    watch->seen = seen;
    log_paths_free(&files);
}

bool folder_watch_covers(const struct folder_watch *watch, const char *path)
{
    ARRAY_EACH (folder, watch->folders.paths)
        if (span_starts_with(span_of(path), span_of(*folder)))
            return true;
    return false;
}

void folder_watch_free(struct folder_watch *watch)
{
    log_paths_free(&watch->folders);
    vocab_free(watch->seen);
}
