#include "client/cli/logs/rotation.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/moment.h"

// A program's processes do not all reopen their log at once.
enum { LAST_WRITES_MS = 1000 };

bool rotation_names_older(const char *path, const char *current)
{
    size_t size = strlen(current);
    return strncmp(path, current, size) == 0 && (path[size] == '.' || path[size] == '-') &&
           isdigit((unsigned char)path[size + 1]);
}

void rotation_mark(struct rotation *rotation, const struct input_file *input)
{
    size_t size = MIN(input->offset, ROTATION_MARK_BYTES);
    char mark[ROTATION_MARK_BYTES];
    if (pread(input->fd, mark, size, (off_t)(input->offset - size)) == (ssize_t)size)
        memcpy(rotation->mark, mark, rotation->mark_size = size);
}

static bool has_mark(const struct rotation *rotation, int fd, uint64_t offset)
{
    char found[ROTATION_MARK_BYTES];
    size_t size = rotation->mark_size;
    return pread(fd, found, size, (off_t)(offset - size)) == (ssize_t)size &&
           memcmp(found, rotation->mark, size) == 0;
}

// What was written between the last read and the truncation is only in the copy.
static bool move_to_copy(const struct rotation *rotation, struct input_file *input)
{
    const char *name = basename(input->name);
    char *folder_name = mem_new(strlen(input->name) + 2, 1);
    *(char *)mempcpy(folder_name, input->name, (size_t)(name - input->name)) = '.';
    DIR *folder = opendir(folder_name);
    free(folder_name);
    if (!folder)
        return false;
    bool moved = false;
    for (const struct dirent *entry; !moved && (entry = readdir(folder));) {
        int copy = rotation_names_older(entry->d_name, name)
                       ? openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                       : -1;
        if (copy < 0)
            continue;
        moved = has_mark(rotation, copy, input->offset) &&
                lseek(copy, (off_t)input->offset, SEEK_SET) >= 0 &&
                dup3(copy, input->fd, O_CLOEXEC) >= 0;
        close(copy);
    }
    closedir(folder);
    return moved;
}

// Until the new file has text, the program is still writing to the old one.
static bool is_replaced(struct rotation *rotation, const char *path, const struct stat *old)
{
    struct stat named;
    if (stat(path, &named) != 0 || !named.st_size ||
        (named.st_ino == old->st_ino && named.st_dev == old->st_dev))
        return false;
    if (!rotation->replaced_at)
        rotation->replaced_at = moment_now();
    return llabs(moment_now() - rotation->replaced_at) >= LAST_WRITES_MS;
}

enum followed rotation_check(struct rotation *rotation, struct input_file *input)
{
    if (!has_mark(rotation, input->fd, input->offset)) {
        if (rotation->in_copy || !move_to_copy(rotation, input))
            return FOLLOWED_REPLACED;
        rotation->in_copy = true;
    }
    struct stat file;
    if (fstat(input->fd, &file) != 0 || (uint64_t)file.st_size > input->offset)
        return FOLLOWED_GREW; // the read reports a fault
    return rotation->in_copy || is_replaced(rotation, input->name, &file) ? FOLLOWED_REPLACED
                                                                          : FOLLOWED_IDLE;
}
