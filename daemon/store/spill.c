#include "daemon/store/spill.h"

#include <fcntl.h>
#include <unistd.h>

static int open_file(void *context)
{
    const struct folder *folder = context;
    return openat(folder->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

static bool read_file(int file, char *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static void close_file(int file)
{
    close(file);
}

struct spill folder_spill(struct folder *folder)
{
    return (struct spill){open_file, file_write, read_file, close_file, folder};
}
