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

static void add_path(struct log_paths *found, const char *path)
{
    ARRAY_PUSH(found->paths, (char *)mem_copy(path, strlen(path) + 1, 1));
}

// A folder of logs also holds such files as wtmp and the journal's.
static bool add_if_text(struct log_paths *found, struct cli *cli, const char *path)
{
    struct input_file input;
    bool ok = input_open(&input, path, option_text(&cli->options, "encoding"), &cli->status) &&
              input_read(&input, &cli->status);
    if (ok && memchr(bytes_span(&input.text).data, '\0', MIN(input.text.count, 1024)))
        output_note(cli->out, "%s is left out, since it is not UTF-8 text", path);
    else if (ok)
        add_path(found, path);
    input_close(&input);
    return ok;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(struct log_paths *found, struct cli *cli, const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    size_t before = found->paths.count;
    bool ok = walk || CLI_FAIL(cli, "cannot read %s: %s", folder, strerror(errno));
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            ok = CLI_FAIL(cli, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F)
            ok = add_if_text(found, cli, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return ok && (found->paths.count > before || CLI_FAIL(cli, "%s holds no logs", folder));
}

bool log_paths_add(struct log_paths *found, struct cli *cli, const char *const *operands,
                   size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!path_is_folder(operands[i]))
            add_path(found, operands[i]);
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
