#include "daemon/store/salvage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/store/snapshot.h"
#include "daemon/store/wal.h"

// `position` is where the history has got to: the best guess for a log with no sound header.
static void read_file(struct engine *engine, enum file_kind kind, struct span bytes,
                      uint64_t *position, struct salvage *salvage)
{
    struct file_header header;
    file_header_parse(bytes, kind, &header);
    if (kind == FILE_SNAPSHOT || header.end > header.start)
        *position = header.start;
    uint64_t start = kind == FILE_SNAPSHOT ? 0 : *position, kept = 0;
    enum stored_kind stored = kind == FILE_SNAPSHOT ? STORED_MODEL : STORED_CHANGE;
    struct records records = {span_slice(bytes, HEADER_BYTES, SIZE_MAX), start};
    for (struct span record; records_seek(&records, &record);)
        if (engine_salvage(engine, (struct stored){stored, record}, &salvage->read))
            kept += FRAME_BYTES + record.size;
    salvage->lost_bytes += MAX(records.position, header.end) - start - kept;
    if (kind == FILE_LOG)
        *position = records.position;
}

// What a newer version wrote is not damage, and this one would lose all of it.
static bool check_formats(const struct folder *folder, const file_array *files,
                          struct status *status)
{
    ARRAY_EACH (file, *files) {
        struct span bytes;
        struct file_header header;
        if (!folder_map(folder, *file, &bytes, status))
            return false;
        enum header_state state = file_header_parse(bytes, file->kind, &header);
        folder_unmap(bytes);
        if (state == HEADER_NEWER)
            return folder_refuse_newer(folder, *file, status);
    }
    return true;
}

static bool read_files(const struct folder *folder, const file_array *files, struct engine *engine,
                       struct salvage *salvage, struct status *status)
{
    uint64_t position = 0;
    for (size_t i = files_first_needed(files); i < files->count; i++) {
        struct span bytes;
        if (!folder_map(folder, files->items[i], &bytes, status))
            return false;
        read_file(engine, files->items[i].kind, bytes, &position, salvage);
        folder_unmap(bytes);
    }
    return true;
}

// They are linked, not moved, so that the folder stays as it was until its new state is whole.
static bool keep_originals(const struct folder *folder, const file_array *files,
                           struct salvage *salvage, struct status *status)
{
    snprintf(salvage->originals, PATH_MAX, "%s/" DAMAGED_PREFIX "XXXXXX", folder->path);
    int kept = mkdtemp(salvage->originals) ? open(salvage->originals, O_RDONLY | O_CLOEXEC) : -1;
    bool ok = kept >= 0;
    ARRAY_EACH (file, *files) {
        struct file_name name = file_name(*file);
        ok = ok && linkat(folder->directory, name.text, kept, name.text, 0) == 0;
    }
    ok = (ok && fsync(kept) == 0) ||
         FAIL(status, IO_ERROR, "cannot keep the old files in %.400s: %m", salvage->originals);
    if (kept >= 0)
        close(kept);
    return ok;
}

static bool write_state(const struct folder *folder, const struct engine *engine,
                        uint64_t generation, struct status *status)
{
    struct file file = {FILE_SNAPSHOT, generation};
    int wal = wal_create(folder, generation, status);
    if (wal < 0)
        return false;
    close(wal);
    int draft = folder_draft(folder, FILE_SNAPSHOT, status);
    if (draft < 0)
        return false;
    errno = snapshot_write(draft, &(struct snapshot){.engine = engine});
    bool ok = errno ? folder_fail(folder, "write", file, status)
                    : folder_publish(folder, draft, file, status);
    close(draft);
    folder_discard(folder, FILE_SNAPSHOT);
    return ok && folder_prune(folder, generation, status);
}

static bool always_ready(void *context, struct status *status)
{
    (void)context, (void)status;
    return true;
}

static void drop_record(void *context, struct span head, struct span body)
{
    (void)context, (void)head, (void)body;
}

static bool salvage_files(const struct folder *folder, const file_array *files,
                          struct engine *engine, struct salvage *salvage, struct status *status)
{
    if (!files->count)
        return FAIL(status, NOT_FOUND, "%s holds no log or snapshot", folder->path);
    if (!check_formats(folder, files, status) ||
        !read_files(folder, files, engine, salvage, status))
        return false;
    // This finishes half-applied requests. The snapshot will hold their outcome.
    engine_set_journal(engine, (struct journal){always_ready, drop_record, NULL});
    return keep_originals(folder, files, salvage, status) &&
           write_state(folder, engine, files->items[files->count - 1].generation + 1, status);
}

bool folder_salvage(const char *path, struct engine *engine, struct salvage *salvage,
                    struct status *status)
{
    *salvage = (struct salvage){0};
    if (access(path, F_OK) != 0)
        return FAIL(status, NOT_FOUND, "cannot open the state folder %s: %m", path);
    struct folder folder;
    file_array files = {0};
    bool ok = folder_open(&folder, path, status) && folder_list(&folder, &files, status) &&
              salvage_files(&folder, &files, engine, salvage, status);
    ARRAY_FREE(files);
    folder_close(&folder);
    return ok;
}
