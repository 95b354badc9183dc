// The files of a state folder, byte for byte: a snapshot and two logs, of which an empty one is
// missing. If it does not open, it must open after salvage, which refuses only a newer format.
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/store/salvage.h"
#include "daemon/store/store.h"
#include "tests/fuzz/fuzzing.h"

static const char *const names[] = {"snapshot-000002", "log-000002", "log-000003"};

// Nothing here needs to outlive a power cut, and syncs would take nearly all the time.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved
int fsync(int file)
{
    (void)file;
    return 0;
}

static void save(const char *folder, const char *name, struct span bytes)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(bytes.data, bytes.size, 1, file) == 1 && fclose(file) == 0);
}

static bool opens(const char *folder)
{
    struct subject *subject = subject_new();
    struct status status;
    struct store *store = store_open(folder, subject->engine, &status);
    bool opened = store;
    REQUIRE(store_close(store, &status));
    subject_free(subject);
    return opened;
}

static bool salvages(const char *folder)
{
    struct subject *subject = subject_new();
    struct salvage salvage;
    struct status status;
    bool salvaged = folder_salvage(folder, subject->engine, &salvage, &status);
    REQUIRE(salvaged || strstr(status.message, "has a newer format"));
    subject_free(subject);
    return salvaged;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = P_tmpdir "/nextsym-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    struct span input = {(const char *)data, size}, bytes;
    for (size_t i = 0; i < COUNT_OF(names) && piece_next(&input, &bytes); i++)
        if (bytes.size)
            save(folder, names[i], bytes);
    bool sound = opens(folder) || salvages(folder);
    REQUIRE(opens(folder) == sound);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return 0;
}
