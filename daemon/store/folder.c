#include "daemon/store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const kind_names[] = {[FILE_LOG] = "log", [FILE_SNAPSHOT] = "snapshot"};
static const char lock_name[] = "lock";

// Generation 0 is the draft.
struct file_name file_name(struct file file)
{
    struct file_name name;
    if (file.generation)
        snprintf(name.text, sizeof name.text, "%s-%06" PRIu64, kind_names[file.kind],
                 file.generation);
    else
        snprintf(name.text, sizeof name.text, "%s-draft", kind_names[file.kind]);
    return name;
}

static bool file_parse(const char *name, struct file *file)
{
    const char *dash = strchr(name, '-');
    *file = (struct file){name[0] == 'l' ? FILE_LOG : FILE_SNAPSHOT,
                          dash ? strtoull(dash + 1, NULL, 10) : 0};
    return file->generation && file->generation < INT64_MAX &&
           strcmp(name, file_name(*file).text) == 0;
}

bool folder_fail(const struct folder *folder, const char *verb, struct file file,
                 struct status *status)
{
    const char *cause = strerror(errno);
    return FAIL(status, IO_ERROR, "cannot %s %s/%s: %s", verb, folder->path, file_name(file).text,
                cause);
}

// A new folder lasts only once its parent is synced.
static bool make_one(const char *path)
{
    if (mkdir(path, 0700) != 0)
        return errno == EEXIST || access(path, F_OK) == 0;
    char parent[PATH_MAX + 4];
    snprintf(parent, sizeof parent, "%s/..", path);
    int directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return true;
    bool synced = fsync(directory) == 0;
    close(directory);
    return synced;
}

bool folder_make(const char *path)
{
    char part[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(part, sizeof part, "%.*s", (int)(slash - path), path);
        if (access(part, F_OK) != 0 && (errno != ENOENT || !make_one(part)))
            return false;
    }
    return access(path, F_OK) == 0 || (errno == ENOENT && make_one(path));
}

int lock_take(int directory, const char *name)
{
    int file = openat(directory, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0 || fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return file;
    close(file);
    return -1;
}

// What root writes into a service's folder must stay readable to that service.
static bool give_to_owner(const struct folder *folder, int file)
{
    struct stat about;
    return geteuid() != 0 || fstat(folder->directory, &about) != 0 || about.st_uid == 0 ||
           fchown(file, about.st_uid, about.st_gid) == 0;
}

static int is_foreign(const struct dirent *entry)
{
    struct file file;
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           strcmp(entry->d_name, lock_name) != 0 && !file_parse(entry->d_name, &file);
}

// A folder that holds other things too, such as a home, keeps its mode: our files are private.
static void make_private(const struct folder *folder)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    const struct dirent *entry = readdir(listing);
    while (entry && !is_foreign(entry))
        entry = readdir(listing);
    if (!entry)
        fchmod(folder->directory, 0700);
    closedir(listing);
}

bool folder_open(struct folder *folder, const char *path, struct status *status)
{
    *folder = (struct folder){mem_copy(path, strlen(path) + 1, 1), -1, -1};
    if (folder_make(path))
        folder->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->directory < 0)
        return FAIL(status, IO_ERROR, "cannot open the state folder %s: %m", path);
    folder->lock = lock_take(folder->directory, lock_name);
    if (folder->lock < 0 && errno == EAGAIN)
        return FAIL(status, IO_ERROR,
                    "the state folder %s is in use: stop that process, or if it is a daemon, "
                    "reach it with --connect",
                    path);
    if (folder->lock < 0 || !give_to_owner(folder, folder->lock))
        return FAIL(status, IO_ERROR, "cannot lock the state folder %s: %m", path);
    make_private(folder);
    return true;
}

void folder_close(struct folder *folder)
{
    if (folder->lock >= 0) {
        // Closing is not enough if the program that embeds the engine has forked.
        fcntl(folder->lock, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(folder->lock);
    }
    if (folder->directory >= 0)
        close(folder->directory);
    free(folder->path);
}

static int file_compare(const void *left, const void *right)
{
    const struct file *a = left, *b = right;
    if (a->generation != b->generation)
        return a->generation < b->generation ? -1 : 1;
    return (int)b->kind - (int)a->kind;
}

bool folder_refuse_newer(const struct folder *folder, struct file file, struct status *status)
{
    return FAIL(status, IO_ERROR,
                "%.300s/%s has a newer format, and needs a newer nextsym. Nothing was changed",
                folder->path, file_name(file).text);
}

bool folder_list(const struct folder *folder, file_array *files, struct status *status)
{
    struct dirent **entries;
    int count = scandirat(folder->directory, ".", &entries, NULL, NULL);
    if (count < 0)
        return FAIL(status, IO_ERROR, "cannot list %s: %m", folder->path);
    ARRAY_RESERVE(*files, (size_t)count);
    for (int i = 0; i < count; i++) {
        files->count += file_parse(entries[i]->d_name, &files->items[files->count]);
        free(entries[i]);
    }
    free(entries);
    qsort(files->items, files->count, sizeof *files->items, file_compare);
    return true;
}

size_t files_first_needed(const file_array *files)
{
    size_t first = files->count - 1;
    while (first && files->items[first].kind != FILE_SNAPSHOT)
        first--;
    return first;
}

int folder_edit(const struct folder *folder, struct file file, struct status *status)
{
    int opened = openat(folder->directory, file_name(file).text, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (opened < 0)
        folder_fail(folder, "open", file, status);
    return opened;
}

bool folder_map(const struct folder *folder, struct file file, struct span *bytes,
                struct status *status)
{
    *bytes = (struct span){"", 0};
    int opened = openat(folder->directory, file_name(file).text, O_RDONLY | O_CLOEXEC);
    if (opened < 0)
        return folder_fail(folder, "open", file, status);
    off_t size = lseek(opened, 0, SEEK_END);
    void *data = size ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, opened, 0) : NULL;
    bool mapped = data != MAP_FAILED || folder_fail(folder, "read", file, status);
    if (mapped && size)
        *bytes = (struct span){data, (size_t)size};
    close(opened);
    return mapped;
}

void folder_unmap(struct span bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

void folder_discard(const struct folder *folder, enum file_kind kind)
{
    unlinkat(folder->directory, file_name((struct file){kind, 0}).text, 0);
}

int folder_draft(const struct folder *folder, enum file_kind kind, struct status *status)
{
    struct file file = {kind, 0};
    folder_discard(folder, kind);
    int draft = openat(folder->directory, file_name(file).text,
                       O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (draft >= 0 && give_to_owner(folder, draft))
        return draft;
    folder_fail(folder, "create", file, status);
    if (draft >= 0)
        close(draft);
    return -1;
}

bool folder_sync(const struct folder *folder, struct status *status)
{
    return fsync(folder->directory) == 0 ||
           FAIL(status, IO_ERROR, "cannot sync %s: %m", folder->path);
}

bool folder_publish(const struct folder *folder, int draft, struct file file, struct status *status)
{
    struct file unnamed = {file.kind, 0};
    if (fsync(draft) != 0)
        return folder_fail(folder, "sync", unnamed, status);
    if (renameat(folder->directory, file_name(unnamed).text, folder->directory,
                 file_name(file).text) != 0)
        return folder_fail(folder, "rename", unnamed, status);
    return folder_sync(folder, status);
}

bool folder_prune(const struct folder *folder, uint64_t generation, struct status *status)
{
    file_array files = {0};
    bool ok = folder_list(folder, &files, status);
    ARRAY_EACH (file, files)
        if (ok && file->generation < generation &&
            unlinkat(folder->directory, file_name(*file).text, 0) != 0)
            ok = folder_fail(folder, "delete", *file, status);
    ARRAY_FREE(files);
    return ok && folder_sync(folder, status);
}
