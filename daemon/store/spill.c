#include "daemon/store/spill.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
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

static void *close_now(void *file)
{
    close((int)(intptr_t)file);
    return NULL;
}

// Closing deletes it, which takes as long as it is large.
static void close_file(int file)
{
    pthread_t thread;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a thread's argument is a pointer
    if (pthread_create(&thread, NULL, close_now, (void *)(intptr_t)file) == 0)
        pthread_detach(thread);
    else
        close(file);
}

struct spill folder_spill(struct folder *folder)
{
    return (struct spill){open_file, file_write, read_file, close_file, folder};
}
