#include "bench/speed/drivers/driver.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

double clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct span file_map(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        err(2, "%s", path);
    const char *data =
        mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (data == MAP_FAILED)
        err(2, "%s", path);
    close(file);
    return (struct span){data, (size_t)status.st_size};
}

const void *span_take(struct span *rest, size_t size)
{
    if (size > rest->size)
        errx(2, "the input is cut short");
    const char *taken = rest->data;
    *rest = (struct span){taken + size, rest->size - size};
    return taken;
}
