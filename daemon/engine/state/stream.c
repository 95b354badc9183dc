#include "daemon/engine/state/stream.h"

#include "daemon/engine/watch/log_source.h"

static void open_input(struct stream *stream)
{
    if (stream->model->templates)
        stream->log = log_source_new();
    else
        stream->tokenizer = tokenizer_new(model_tokens(stream->model));
}

static void close_input(struct stream *stream)
{
    log_source_free(stream->log);
    tokenizer_free(stream->tokenizer);
    sequence_clear(&stream->sequence);
    stream->log = NULL;
    stream->tokenizer = NULL;
}

struct stream *stream_new(struct model *model, struct span name)
{
    struct stream *stream = NEW(struct stream);
    stream->timer.kind = TIMER_STREAM;
    stream->model = model;
    stream->number = name.size ? registry_add(&model->streams, name, stream) : STREAM_UNNAMED;
    if (name.size && model->settings.recency > 0)
        stream->recency = recency_new();
    open_input(stream);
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
    timer_cancel(model->timers, &stream->timer);
    model->client_bytes -= stream->bytes;
    close_input(stream);
    recency_free(stream->recency);
    free(stream);
}

void stream_blank(struct stream *stream)
{
    close_input(stream);
    open_input(stream);
    stream->position = 0;
    stream->begun = false;
}

const struct sequence *stream_sequence(const struct stream *stream)
{
    const struct sequence *latest = stream->log ? log_source_latest(stream->log) : NULL;
    return latest ? latest : &stream->sequence;
}

int64_t stream_expiry(const struct stream *stream)
{
    return stream->used + STREAM_IDLE_SECONDS * INT64_C(1000);
}

int64_t stream_deadline(const struct stream *stream)
{
    int64_t due = stream->log ? log_source_deadline(stream->log, stream->model) : INT64_MAX;
    return MIN(due, stream_expiry(stream));
}

static void count_bytes(struct stream *stream)
{
    stream->model->client_bytes -= stream->bytes;
    stream->bytes =
        sizeof *stream + sequence_bytes(&stream->sequence) +
        (stream->log ? log_source_bytes(stream->log) : tokenizer_bytes(stream->tokenizer)) +
        (stream->recency ? recency_bytes(stream->recency) : 0);
    stream->model->client_bytes += stream->bytes;
}

void stream_account(struct stream *stream)
{
    count_bytes(stream);
    if (stream->number != STREAM_UNNAMED)
        timer_set(stream->model->timers, &stream->timer, stream_deadline(stream));
}

void stream_prune(struct stream *stream, struct symbol_map map)
{
    sequence_prune(&stream->sequence, map);
    if (stream->log)
        log_source_prune(stream->log, map);
    if (stream->recency)
        recency_prune(stream->recency, map);
    count_bytes(stream);
}

void stream_save(const struct stream *stream, struct writer *writer)
{
    write_span(writer, registry_name(&stream->model->streams, stream->number));
    write_uint(writer, (uint64_t)stream->used);
    if (stream->recency)
        recency_save(stream->recency, writer);
    write_uint(writer, stream->paused);
    if (stream->paused)
        return;
    write_uint(writer, stream->position);
    if (stream->log)
        log_source_save(stream->log, writer);
    else
        tokenizer_save(stream->tokenizer, writer);
    sequence_save(&stream->sequence, writer);
}

static void load_input(struct stream *stream, struct reader *reader)
{
    close_input(stream);
    stream->begun = true;
    stream->position = (uint64_t)read_number(reader);
    if (stream->model->templates)
        stream->log = log_source_load(reader, stream->model);
    else
        stream->tokenizer = tokenizer_load(reader, model_tokens(stream->model));
    stream->sequence = sequence_load(reader, stream->model);
}

void stream_load(struct model *model, struct reader *reader)
{
    struct span name = read_name(reader, &model->streams);
    if (reader->failed)
        return;
    struct stream *stream = stream_new(model, name);
    stream->used = read_number(reader);
    if (stream->recency) {
        recency_free(stream->recency);
        stream->recency = recency_load(reader, vocab_limit(model->vocab));
    }
    stream->paused = read_bool(reader);
    if (!stream->paused)
        load_input(stream, reader);
    if (!reader->failed)
        stream_account(stream);
}
