#include "daemon/model/stream.h"

#include "daemon/model/keyed.h"
#include "daemon/model/open_keys.h"

enum { VERSION = 1, PROGRESS_VERSION = 2 };

static void open_progress(struct stream *stream)
{
    const struct source *source = &stream->model->source;
    stream->position = 0;
    stream->input = source->ops->open(source->state);
    stream->keyed = source->ops->keyed ? keyed_new() : NULL;
}

static void free_progress(struct stream *stream)
{
    stream->model->source.ops->close(stream->input);
    keyed_free(stream->keyed);
    open_keys_free(stream->open_keys);
    stream->open_keys = NULL;
    sequence_clear(&stream->sequence);
    mutes_part.free(&stream->ignored);
}

struct stream *stream_new(struct model *model, struct span name)
{
    struct stream *stream = NEW(struct stream);
    stream->timer.kind = TIMER_STREAM;
    stream->model = model;
    stream->number = name.size ? registry_add(&model->streams, name, stream) : STREAM_UNNAMED;
    if (name.size && model->settings.recency > 0)
        stream->recency = recency_new();
    open_progress(stream);
    LIST_INSERT_HEAD(&model->all_streams, stream, link);
    return stream;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    struct model *model = stream->model;
    LIST_REMOVE(stream, link);
    if (stream->number != STREAM_UNNAMED)
        registry_remove(&model->streams, stream->number);
    timer_cancel(&model->timers, &stream->timer);
    model->stream_bytes -= stream->bytes;
    free_progress(stream);
    stream_drop_unsent(stream);
    recency_free(stream->recency);
    free(stream);
}

void stream_reset(struct stream *stream)
{
    free_progress(stream);
    open_progress(stream);
    stream_drop_unsent(stream);
    stream->begun = false;
}

void stream_drop_unsent(struct stream *stream)
{
    ARRAY_FREE(stream->unsent);
    stream->unsent_count = 0;
}

const struct sequence *stream_sequence(const struct stream *stream)
{
    const struct sequence *latest = stream->keyed ? keyed_latest(stream->keyed) : NULL;
    return latest ? latest : &stream->sequence;
}

int64_t stream_expiry(const struct stream *stream)
{
    return stream->used + STREAM_IDLE_SECONDS * INT64_C(1000);
}

int64_t stream_deadline(const struct stream *stream)
{
    const struct model *model = stream->model;
    int64_t due = stream_expiry(stream);
    if (!stream->keyed)
        return due;
    if (model->source.ops->waits(stream->input))
        due = MIN(due, keyed_release_time(stream->keyed));
    due = MIN(due, keyed_check_deadline(stream->keyed));
    return MIN(due, keyed_idle_deadline(stream->keyed, &model->settings));
}

double stream_peak_work(const struct stream *stream)
{
    enum { PER_OPEN_SEQUENCE = 20000, PER_UNDECIDED = 32 };
    const struct model *model = stream->model;
    double open = stream->keyed ? (double)registry_count(&stream->keyed->names) : 0;
    open += stream->open_keys ? (double)registry_count(&stream->open_keys->keys) : 0;
    double undecided = stream->sequence.decoder ? (double)model->settings.max_lag : 0;
    return open * PER_OPEN_SEQUENCE + MIN(undecided, (double)stream->position) * PER_UNDECIDED;
}

static void count_bytes(struct stream *stream)
{
    stream->model->stream_bytes -= stream->bytes;
    stream->bytes = sizeof *stream + sequence_bytes(&stream->sequence) +
                    open_keys_bytes(stream->open_keys) +
                    stream->model->source.ops->input_bytes(stream->input) +
                    (stream->keyed ? keyed_count_bytes(stream->keyed) : 0) +
                    (stream->recency ? recency_bytes(stream->recency) : 0) +
                    ARRAY_BYTES(stream->unsent) + mutes_part.bytes(&stream->ignored);
    stream->model->stream_bytes += stream->bytes;
}

void stream_account(struct stream *stream)
{
    count_bytes(stream);
    if (stream->number != STREAM_UNNAMED)
        timer_set(&stream->model->timers, &stream->timer, stream_deadline(stream));
}

void stream_prune(struct stream *stream, struct symbol_map map)
{
    sequence_prune(&stream->sequence, map);
    open_keys_prune(stream->open_keys, map);
    if (stream->keyed)
        keyed_prune(stream->keyed, map);
    if (stream->recency)
        recency_prune(stream->recency, map);
    count_bytes(stream);
}

void stream_save_progress(const struct stream *stream, struct writer *writer)
{
    write_section(writer, "progress", PROGRESS_VERSION);
    mutes_part.save(&stream->ignored, writer);
    write_uint(writer, stream->position);
    stream->model->source.ops->save_input(stream->input, writer);
    if (stream->keyed)
        keyed_save(stream->keyed, writer);
    sequence_save(&stream->sequence, writer);
    open_keys_save(stream->open_keys, writer);
}

void stream_load_progress(struct stream *stream, struct reader *reader)
{
    stream_reset(stream);
    stream->begun = true;
    uint64_t version = read_section(reader, "progress", PROGRESS_VERSION);
    if (version > 1)
        mutes_part.load(&stream->ignored, reader);
    stream->position = (uint64_t)read_number(reader);
    stream->model->source.ops->load_input(stream->input, reader);
    if (stream->keyed)
        keyed_load(stream->keyed, stream->model, reader);
    stream->sequence = sequence_load(reader, stream->model);
    if (version > 1)
        stream->open_keys = open_keys_load(reader, stream->model);
}

static void save_stream(const struct stream *stream, struct writer *writer)
{
    write_span(writer, registry_name(&stream->model->streams, stream->number));
    write_uint(writer, (uint64_t)stream->stored_use);
    if (stream->recency)
        recency_save(stream->recency, writer);
    write_uint(writer, stream->paused);
    if (!stream->paused)
        stream_save_progress(stream, writer);
}

void streams_save(const struct model *model, struct writer *writer)
{
    size_t count = registry_count(&model->streams), stored = 0;
    struct stream **streams = (struct stream **)registry_sorted(&model->streams);
    for (size_t i = 0; i < count; i++)
        stored += streams[i]->stored;
    write_section(writer, "streams", VERSION);
    write_uint(writer, stored);
    for (size_t i = 0; i < count; i++)
        if (streams[i]->stored)
            save_stream(streams[i], writer);
    free(streams);
}

static void load_stream(struct model *model, struct reader *reader)
{
    struct span name = read_name(reader, &model->streams);
    if (reader->failed)
        return;
    struct stream *stream = stream_new(model, name);
    stream->stored = true;
    stream->used = stream->stored_use = read_number(reader);
    if (stream->recency) {
        recency_free(stream->recency);
        stream->recency = recency_load(reader, vocab_limit(model->vocab));
    }
    stream->paused = read_bool(reader);
    if (!stream->paused)
        stream_load_progress(stream, reader);
    if (!reader->failed)
        stream_account(stream);
}

void streams_load(struct model *model, struct reader *reader)
{
    read_section(reader, "streams", VERSION);
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--)
        load_stream(model, reader);
}
