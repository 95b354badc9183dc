#include "tests/unit/store/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/unit/check.h"
#include "tests/unit/store/store_rig.h"

struct inode {
    ino_t number;
    int file; // keeps the number from being used again
    byte_array synced;
};

struct entry {
    char name[NAME_MAX + 1];
    size_t inode;
};
typedef ARRAY(struct entry) entry_array;

struct disk disk;
static const char *watched;
static bool passing = true;
static ARRAY(struct inode) inodes;
static entry_array synced_names;

static size_t find_inode(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    for (size_t i = 0; i < inodes.count; i++)
        if (inodes.items[i].number == about.st_ino)
            return i;
    ARRAY_PUSH(inodes, (struct inode){.number = about.st_ino, .file = open(path, O_RDONLY)});
    return inodes.count - 1;
}

// The lock is left out: closing it would release it.
static void list_names(entry_array *names)
{
    names->count = 0;
    DIR *listing = opendir(watched);
    for (const struct dirent *found; listing && (found = readdir(listing));) {
        if (!strchr(found->d_name, '-'))
            continue;
        struct entry entry = {.inode = find_inode(path_in(watched, found->d_name).text)};
        snprintf(entry.name, sizeof entry.name, "%s", found->d_name);
        ARRAY_PUSH(*names, entry);
    }
    if (listing)
        closedir(listing);
}

static struct path path_of(int file)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", file);
    return path;
}

void disk_unwatch(void)
{
    ARRAY_EACH (inode, inodes) {
        close(inode->file);
        ARRAY_FREE(inode->synced);
    }
    ARRAY_FREE(inodes);
    ARRAY_FREE(synced_names);
    disk = (struct disk){0};
    passing = true;
}

void disk_watch(const char *folder)
{
    disk_unwatch();
    watched = folder;
    passing = false;
}

void disk_crash(enum crash crash, const char *copy)
{
    entry_array names = {0};
    list_names(&names);
    const entry_array *left =
        crash == CRASH_KILL || crash == CRASH_POWER_NAMES ? &names : &synced_names;
    ARRAY_EACH (entry, *left) {
        const struct inode *inode = &inodes.items[entry->inode];
        byte_array now = file_load(path_of(inode->file).text), kept = {0};
        bytes_append(&kept, bytes_span(crash == CRASH_KILL ? &now : &inode->synced));
        if (crash == CRASH_POWER_TORN && now.count > kept.count)
            bytes_append(&kept,
                         span_slice(bytes_span(&now), kept.count, (now.count - kept.count) / 2));
        file_save(path_in(copy, entry->name).text, bytes_span(&kept));
        ARRAY_FREE(now);
        ARRAY_FREE(kept);
    }
    ARRAY_FREE(names);
}

static bool call_fails(int error)
{
    if (passing)
        return false;
    passing = true;
    if (disk.before_call)
        disk.before_call();
    passing = false;
    int since = disk.calls++ - disk.first_failure;
    errno = error;
    return since >= 0 && since < disk.failures;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved

// A write that fails leaves half of its bytes, unless it is a header, which fills one sector.
ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    bool fails = call_fails(ENOSPC);
    if (fails)
        size = offset ? size / 2 : 0;
    ssize_t written = syscall(SYS_pwrite64, file, bytes, size, offset);
    return fails ? -1 : written;
}

int fsync(int file)
{
    struct stat about;
    if (call_fails(EIO) || fstat(file, &about) != 0)
        return -1;
    if (!passing && S_ISDIR(about.st_mode)) {
        list_names(&synced_names);
    } else if (!passing) {
        size_t inode = find_inode(path_of(file).text);
        ARRAY_FREE(inodes.items[inode].synced);
        inodes.items[inode].synced = file_load(path_of(file).text);
    }
    return 0;
}

int fdatasync(int file)
{
    return fsync(file);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return call_fails(EIO) ? -1 : renameat2(from_folder, from, to_folder, to, 0);
}

int unlinkat(int folder, const char *name, int flags)
{
    return call_fails(EIO) ? -1 : (int)syscall(SYS_unlinkat, folder, name, flags);
}

int ftruncate(int file, off_t size)
{
    return call_fails(EIO) ? -1 : (int)syscall(SYS_ftruncate, file, size);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
