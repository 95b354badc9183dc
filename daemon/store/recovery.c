#include "daemon/store/recovery.h"

#include <time.h>
#include <unistd.h>

// A log file as it was found.
struct segment {
    struct file file;
    struct span bytes;
    struct file_header header;
    uint64_t start, end; // the positions of its whole records
};

struct recovery {
    const struct folder *folder;
    struct engine *engine;
    uint64_t position;
    ARRAY(struct segment) segments;
    struct status *status;
};

double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// The path as one word for a shell. The caller frees it.
static char *shell_word(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    struct span mark = span_of(path[strspn(path, plain)] ? "'" : "");
    byte_array word = {0};
    bytes_append(&word, mark);
    for (; *path; path++)
        bytes_append(&word, *path == '\'' ? span_of("'\\''") : (struct span){path, 1});
    bytes_append(&word, mark);
    ARRAY_PUSH(word, '\0');
    return word.items;
}

static bool refuse(const struct recovery *recovery, struct file file, const char *fault)
{
    char *word = shell_word(recovery->folder->path);
    status_set(recovery->status, STATUS_IO_ERROR,
               "%s/%s %s. Nothing was changed. To go on with what can be read, run: "
               "nextsym salvage --state %s",
               recovery->folder->path, file_name(file).text, fault, word);
    free(word);
    return false;
}

static bool check_header(const struct recovery *recovery, struct file file, struct span bytes,
                         struct file_header *header)
{
    enum header_state state = file_header_parse(bytes, file.kind, header);
    if (state == HEADER_NEWER)
        return folder_refuse_newer(recovery->folder, file, recovery->status);
    return state == HEADER_SOUND || refuse(recovery, file, "is damaged");
}

static bool load_models(struct recovery *recovery, struct file file, struct span bytes)
{
    struct file_header header;
    if (!check_header(recovery, file, bytes, &header))
        return false;
    struct records records = {span_slice(bytes, HEADER_BYTES, SIZE_MAX), 0};
    for (struct span record; records_next(&records, &record);)
        if (!engine_restore(recovery->engine, (struct stored){STORED_MODEL, record}))
            return refuse(recovery, file, "holds a record that is no model");
    recovery->position = header.start;
    return records.position == header.end || refuse(recovery, file, "is damaged");
}

static bool load_snapshot(struct recovery *recovery, struct file file, struct baseline *baseline)
{
    struct span bytes;
    bool ok = folder_map(recovery->folder, file, &bytes, recovery->status) &&
              load_models(recovery, file, bytes);
    *baseline = (struct baseline){recovery->position, bytes.size, cpu_seconds()};
    folder_unmap(bytes);
    return ok;
}

// After a torn record, those of later logs are out of position, and so count as torn too.
static bool replay_log(struct recovery *recovery, struct file file)
{
    ARRAY_PUSH(recovery->segments, (struct segment){.file = file, .start = recovery->position});
    struct segment *segment = &recovery->segments.items[recovery->segments.count - 1];
    if (!folder_map(recovery->folder, file, &segment->bytes, recovery->status) ||
        !check_header(recovery, file, segment->bytes, &segment->header))
        return false;
    struct records records = {span_slice(segment->bytes, HEADER_BYTES, SIZE_MAX), segment->start};
    for (struct span record; records_next(&records, &record);)
        if (!engine_restore(recovery->engine, (struct stored){STORED_CHANGE, record}))
            return refuse(recovery, file, "holds a record that is no request");
    segment->end = recovery->position = records.position;
    return true;
}

static uint64_t whole_bytes(const struct segment *segment)
{
    return HEADER_BYTES + segment->end - segment->start;
}

// Records may be torn only past the last sync that any header tells of.
static bool check_synced(const struct recovery *recovery)
{
    const struct segment *broken = NULL;
    ARRAY_EACH (segment, recovery->segments) {
        bool lost = segment->header.end > segment->end;
        if (!broken && (lost || whole_bytes(segment) < segment->bytes.size))
            broken = segment;
        if (lost)
            return refuse(recovery, broken->file, "is damaged");
    }
    return true;
}

// `files` begins at the newest snapshot, if there is one.
static bool read_files(struct recovery *recovery, const struct file *files, size_t count,
                       struct baseline *baseline)
{
    bool based = files[0].kind == FILE_SNAPSHOT;
    if (!based && files[0].generation != 1)
        return refuse(recovery, (struct file){FILE_SNAPSHOT, files[0].generation}, "is missing");
    if (based && !load_snapshot(recovery, files[0], baseline))
        return false;
    struct file due = {FILE_LOG, files[0].generation};
    for (size_t i = based; i < count || !recovery->segments.count; i++, due.generation++) {
        if (i == count || files[i].generation != due.generation)
            return refuse(recovery, due, "is missing");
        if (!replay_log(recovery, due))
            return false;
    }
    return check_synced(recovery);
}

// What was never synced is written again: after a failed sync the kernel may hold it as clean.
static bool mend_log(const struct segment *segment, int file)
{
    uint64_t size = whole_bytes(segment);
    uint64_t synced = size - (segment->end - MAX(segment->start, segment->header.end));
    if (synced == segment->bytes.size)
        return true;
    return file_write(file, span_slice(segment->bytes, synced, size - synced), synced) &&
           ftruncate(file, (off_t)size) == 0 && fdatasync(file) == 0 &&
           file_header_write(
               file, FILE_LOG,
               (struct file_header){segment->start, segment->end, segment->header.format});
}

// A file holds records of one format only, so an older log is never appended to.
static bool start_current_log(const struct recovery *recovery, struct wal *wal)
{
    const struct segment *last = &recovery->segments.items[recovery->segments.count - 1];
    if (last->header.format == STORAGE_FORMAT)
        return true;
    close(wal->file);
    wal->file = wal_create(recovery->folder, ++wal->generation, recovery->status);
    wal->start = wal->appended;
    wal->used = false;
    return wal->file >= 0;
}

static bool resume(const struct recovery *recovery, struct wal *wal)
{
    ARRAY_EACH (segment, recovery->segments) {
        if (wal->file >= 0)
            close(wal->file);
        wal->file = folder_edit(recovery->folder, segment->file, recovery->status);
        if (wal->file < 0)
            return false;
        if (!mend_log(segment, wal->file))
            return folder_fail(recovery->folder, "sync", segment->file, recovery->status);
        wal->generation = segment->file.generation;
        wal->start = segment->start;
        wal->written = wal->appended = segment->end;
        wal->used = segment->end > segment->start;
    }
    return start_current_log(recovery, wal);
}

static bool recover_files(struct recovery *recovery, const file_array *files, struct wal *wal,
                          struct baseline *baseline)
{
    const struct folder *folder = recovery->folder;
    size_t first = files_first_needed(files);
    // The folder is synced first, since a kill may have come just after a rename.
    if (!read_files(recovery, files->items + first, files->count - first, baseline) ||
        !folder_sync(folder, recovery->status) || !resume(recovery, wal))
        return false;
    folder_discard(folder, FILE_LOG);
    folder_discard(folder, FILE_SNAPSHOT);
    return !first || folder_prune(folder, files->items[first].generation, recovery->status);
}

bool folder_recover(const struct folder *folder, struct engine *engine, struct wal *wal,
                    struct baseline *baseline, struct status *status)
{
    struct recovery recovery = {.folder = folder, .engine = engine, .status = status};
    file_array files = {0};
    *baseline = (struct baseline){.cpu = cpu_seconds()};
    bool ok = folder_list(folder, &files, status);
    if (ok && files.count) {
        ok = recover_files(&recovery, &files, wal, baseline);
    } else if (ok) {
        wal->generation = 1;
        wal->file = wal_create(folder, wal->generation, status);
        ok = wal->file >= 0;
    }
    ARRAY_EACH (segment, recovery.segments)
        folder_unmap(segment->bytes);
    ARRAY_FREE(recovery.segments);
    ARRAY_FREE(files);
    return ok;
}
