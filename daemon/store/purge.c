#include "daemon/store/purge.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/quote.h"
#include "daemon/store/folder.h"

struct purge *purge_new(struct secret *secret)
{
    struct purge *purge =
        mmap(NULL, sizeof *purge, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (purge == MAP_FAILED)
        abort();
    purge->secret = secret;
    return purge;
}

void purge_free(struct purge *purge)
{
    if (!purge)
        return;
    secret_free(purge->secret);
    munmap(purge, sizeof *purge);
}

// ---- The snapshot

#define STILL_STORED "the text was erased, but it is still stored"

static void search(struct purge *purge, const struct inspection *inspection, enum written kind,
                   struct span bytes)
{
    struct span model = span_of(inspection->model);
    if (kind == WRITTEN_TEXT && secret_in(purge->secret, bytes))
        status_set(&purge->outcome, STATUS_STILL_STORED,
                   STILL_STORED " with the model %s, in the section `%s`: forget it there too, or "
                                "drop that model",
                   quote(model).text, inspection->section);
    else if (kind == WRITTEN_UNREAD && secret_find(purge->secret, bytes).size)
        status_set(&purge->outcome, STATUS_STILL_STORED,
                   STILL_STORED " with the model %s, which cannot be loaded: drop that, or run "
                                "`nextsym salvage` and forget the text again",
                   quote(model).text);
}

// A record starts with the name of its model.
void purge_inspect(void *context, enum written kind, struct span bytes)
{
    struct inspection *inspection = context;
    if (!*inspection->model) {
        snprintf(inspection->model, sizeof inspection->model, "%.*s", SPAN_ARGS(bytes));
        snprintf(inspection->section, sizeof inspection->section, "name");
    }
    if (kind == WRITTEN_TAG)
        snprintf(inspection->section, sizeof inspection->section, "%.*s", SPAN_ARGS(bytes));
    ARRAY_EACH (purge, *inspection->purges)
        if (!(*purge)->outcome.code)
            search(*purge, inspection, kind, bytes);
}

// ---- What `salvage` kept. Each function sets errno when it fails, to 0 if the secret is exact.

static bool overwrite(const struct secret *secret, int file, struct span bytes)
{
    struct span rest = bytes, found;
    while ((found = secret_find(secret, rest)).size) {
        errno = 0;
        char *zeros = mem_new(found.size, 1);
        size_t at = (size_t)(found.data - bytes.data);
        bool ok =
            !secret_is_exact(secret) && file_write(file, (struct span){zeros, found.size}, at);
        free(zeros);
        if (!ok)
            return false;
        rest = span_slice(bytes, at + found.size, SIZE_MAX);
    }
    return fdatasync(file) == 0;
}

static bool clear_file(const struct secret *secret, int directory, const char *name)
{
    struct stat about;
    if (fstatat(directory, name, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (!S_ISREG(about.st_mode) || !about.st_size)
        return true;
    int file = openat(directory, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = (size_t)about.st_size;
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    bool ok = data != MAP_FAILED && overwrite(secret, file, (struct span){data, size});
    if (data != MAP_FAILED)
        munmap(data, size);
    close(file);
    return ok;
}

static bool clear_folder(const struct secret *secret, int parent, const char *name)
{
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0)
        return errno == ENOTDIR && clear_file(secret, parent, name);
    struct dirent **entries = NULL;
    int count = scandirat(directory, ".", &entries, NULL, NULL);
    bool ok = count >= 0;
    for (int i = 0; i < count; i++) {
        ok = ok && clear_file(secret, directory, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    close(directory);
    return ok;
}

static int is_damaged(const struct dirent *entry)
{
    return span_starts_with(span_of(entry->d_name), span_of(DAMAGED_PREFIX));
}

void purge_damaged(struct purge *purge, const struct folder *folder)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder->directory, ".", &entries, is_damaged, NULL);
    if (count < 0)
        status_set(&purge->outcome, STATUS_IO_ERROR, "cannot list %s: %m", folder->path);
    for (int i = 0; i < count; i++) {
        if (!clear_folder(purge->secret, folder->directory, entries[i]->d_name))
            status_set(&purge->outcome, STATUS_STILL_STORED,
                       "the text was erased, but %.200s/%s %s%s: delete that folder", folder->path,
                       entries[i]->d_name, errno ? "cannot be cleared: " : "still holds it",
                       errno ? strerror(errno) : "");
        free(entries[i]);
    }
    free(entries);
}
