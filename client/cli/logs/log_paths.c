#include "client/cli/logs/log_paths.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "client/cli/reader/input_file.h"

bool path_is_folder(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

void log_paths_add_one(struct log_paths *found, const char *path)
{
    ARRAY_PUSH(found->paths, (char *)mem_copy(path, strlen(path) + 1, 1));
}

bool path_find_kind(const char *path, const char *encoding, enum file_kind *kind,
                    struct status *status)
{
    struct input_file input;
    bool ok = input_open(&input, path, encoding, status) && input_read(&input, status);
    bool binary = memchr(bytes_span(&input.text).data, '\0', MIN(input.text.count, 1024));
    *kind = binary ? FILE_BINARY : input.compressed ? FILE_COMPRESSED : FILE_TEXT;
    input_close(&input);
    return ok;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool log_paths_add_all(struct log_paths *files, const char *folder, struct status *status)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        return FAIL(status, BAD_REQUEST, "cannot read %s: %s", folder, strerror(errno));
    bool ok = true;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            ok = ok && FAIL(status, BAD_REQUEST, "cannot read %s: %s", entry->fts_path,
                            strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F)
            log_paths_add_one(files, entry->fts_path);
    }
    fts_close(walk);
    return ok;
}

// A folder of logs also holds such files as wtmp and the journal's.
static bool add_if_text(struct log_paths *found, struct cli *cli, const char *path)
{
    enum file_kind kind;
    if (!path_find_kind(path, option_text(&cli->options, "encoding"), &kind, &cli->status))
        return false;
    if (kind == FILE_BINARY)
        output_note(cli->out, "%s is left out, since it is not UTF-8 text", path);
    else
        log_paths_add_one(found, path);
    return true;
}

static bool add_folder(struct log_paths *found, struct cli *cli, const char *folder)
{
    struct log_paths files = {0};
    size_t before = found->paths.count;
    bool ok = log_paths_add_all(&files, folder, &cli->status);
    ARRAY_EACH (path, files.paths)
        ok = ok && add_if_text(found, cli, *path);
    log_paths_free(&files);
    return ok && (found->paths.count > before || found->may_grow ||
                  CLI_FAIL(cli, "%s holds no logs", folder));
}

bool log_paths_add(struct log_paths *found, struct cli *cli, const char *const *operands,
                   size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!path_is_folder(operands[i]))
            log_paths_add_one(found, operands[i]);
        else if (!add_folder(found, cli, operands[i]))
            return false;
    }
    return true;
}

void log_paths_free(struct log_paths *found)
{
    ARRAY_EACH (path, found->paths)
        free(*path);
    ARRAY_FREE(found->paths);
}
