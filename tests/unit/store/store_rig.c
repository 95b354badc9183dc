#include "tests/unit/store/store_rig.h"

#include <ftw.h>
#include <stdio.h>

#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"
#include "tests/unit/check.h"

struct path path_in(const char *folder, const char *name)
{
    struct path path;
    assert_true(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < PATH_MAX);
    return path;
}

struct path scratch_new(void)
{
    // In memory: these tests make thousands of files, and simulate the disk themselves.
    struct path path = path_in("/dev/shm", "nextsym-store-XXXXXX");
    assert_non_null(mkdtemp(path.text));
    return path;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void scratch_free(const struct path *folder)
{
    assert_int_equal(nftw(folder->text, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

byte_array file_load(const char *path)
{
    byte_array bytes = {0};
    char piece[4096];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        bytes_append(&bytes, (struct span){piece, size});
    fclose(file);
    return bytes;
}

// A new file each time: some file systems flush one that is truncated and written again.
void file_save(const char *path, struct span bytes)
{
    remove(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

struct rig rig_open(const char *folder)
{
    struct rig rig = {.engine = engine_new(1 << 30, 0)};
    rig.store = store_open(folder, rig.engine, &rig.status);
    return rig;
}

bool rig_close(struct rig *rig)
{
    bool saved = store_close(rig->store, &rig->status);
    engine_free(rig->engine);
    return saved;
}

static struct map request_begin(struct packer *packer, const char *op, const char *model)
{
    struct map map = map_begin(packer);
    pack_string(map_key(&map, "op"), op);
    pack_string(map_key(&map, "model"), model);
    return map;
}

// Frees the request. Returns the reply's `observed`, or 0; -1 if it is refused.
static int64_t run(struct rig *rig, struct packer *request)
{
    struct task *task = task_new(rig->engine, packer_span(request), 0);
    task_run(task);
    rig->status = *task_status(task);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object reply;
    assert_true(unpack_map(task_reply(task), zone, &reply, &rig->status));
    const msgpack_object *observed = object_get(&reply, "observed");
    int64_t result = observed ? observed->via.i64 : 0;
    msgpack_zone_free(zone);
    task_free(task);
    packer_free(request);
    return rig->status.code ? -1 : result;
}

bool rig_create(struct rig *rig, const char *model)
{
    struct packer request = {0};
    struct map map = request_begin(&request, "create", model);
    pack_int(map_key(&map, "states"), 0);
    return run(rig, &request) >= 0;
}

bool rig_observe(struct rig *rig, const char *model, size_t count, uint64_t seq)
{
    struct packer request = {0};
    struct map map = request_begin(&request, "observe", model);
    if (seq) {
        pack_string(map_key(&map, "producer"), "p");
        pack_uint(map_key(&map, "seq"), seq);
    }
    // Long symbols make a large record out of little work.
    char symbol[1001] = {0};
    memset(symbol, 's', count < 100 ? 1 : sizeof symbol - 1);
    pack_array(map_key(&map, "symbols"), count);
    for (size_t i = 0; i < count; i++)
        pack_string(&request, symbol);
    return run(rig, &request) >= 0;
}

int64_t rig_observed(struct rig *rig, const char *model)
{
    struct packer request = {0};
    request_begin(&request, "info", model);
    return run(rig, &request);
}
