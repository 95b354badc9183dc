#include "common/logs/parser.h"

#include "common/base/vocab.h"
#include "common/logs/header.h"
#include "common/logs/mask.h"
#include "common/logs/structured.h"

enum { MOST_CACHE_BYTES = 4 << 20 };

// What follows from a skeleton. If that has codes, the template is in a second layout, filed under
// the skeleton and their values.
struct layout {
    struct header header;
    struct codes codes;
    uint32_t template;
    bool learned; // the template was not merely found: its text covers this skeleton
};

struct log_parser {
    struct miner *miner;
    byte_array key_field, shape;
    struct structured structured;
    struct skeleton skeleton;
    size_t key_size; // the cache's key is the skeleton's text and what is written after it
    struct vocab *keys;
    ARRAY(struct layout) layouts;
};

struct log_parser *log_parser_new(struct miner *miner, struct span key_field)
{
    struct log_parser *parser = NEW(struct log_parser);
    parser->miner = miner;
    bytes_append(&parser->key_field, key_field);
    parser->keys = vocab_new();
    return parser;
}

void log_parser_free(struct log_parser *parser)
{
    if (!parser)
        return;
    ARRAY_FREE(parser->key_field);
    ARRAY_FREE(parser->shape);
    structured_free(&parser->structured);
    vocab_free(parser->keys);
    ARRAY_FREE(parser->layouts);
    free(parser);
}

void log_parser_reset(struct log_parser *parser)
{
    vocab_free(parser->keys);
    parser->keys = vocab_new();
    ARRAY_FREE(parser->layouts);
    structured_free(&parser->structured);
}

size_t log_parser_bytes(const struct log_parser *parser)
{
    return sizeof *parser + vocab_bytes(parser->keys) + ARRAY_BYTES(parser->layouts);
}

// No line has a line feed in it, so this cannot make two keys alike.
static void extend_key(struct log_parser *parser, struct span more)
{
    parser->skeleton.text[parser->key_size++] = '\n';
    mem_move(parser->skeleton.text + parser->key_size, more.data, more.size);
    parser->key_size += more.size;
}

// Finds or adds the layout under the present key. A new one has no template.
static struct layout *layout_of_key(struct log_parser *parser, bool *fresh)
{
    uint32_t index =
        vocab_add(parser->keys, (struct span){parser->skeleton.text, parser->key_size});
    *fresh = index == parser->layouts.count;
    if (*fresh)
        ARRAY_PUSH(parser->layouts, (struct layout){.template = TEMPLATE_NONE});
    return &parser->layouts.items[index];
}

static struct codes make_shape(struct log_parser *parser, struct header header,
                               struct span exception)
{
    byte_array *shape = &parser->shape;
    shape->count = 0;
    if (header.level >= LEVEL_WARNING)
        bytes_append(shape, span_of(header.level == LEVEL_ERROR ? "ERROR " : "WARN "));
    struct codes codes = mask_message(&parser->skeleton, header.message, shape);
    if (exception.size) {
        bytes_append(shape, span_of(" | "));
        bytes_append(shape, exception);
    }
    return codes;
}

// `given` is the header of a structured line, whose skeleton is all message; otherwise NULL.
static struct header find_template(struct log_parser *parser, const struct header *given,
                                   const struct log_event *event, bool learn, uint32_t *template)
{
    struct span exception = event->exception;
    parser->key_size = parser->skeleton.size;
    if (given || exception.size) {
        extend_key(parser, (struct span){&"0123"[given ? given->level : 0], given != NULL});
        extend_key(parser, exception);
    }
    bool fresh, shaped = false;
    struct layout *layout = layout_of_key(parser, &fresh);
    if (fresh) {
        layout->header =
            given ? *given
                  : header_parse((struct span){parser->skeleton.text, parser->skeleton.size});
        layout->codes = make_shape(parser, layout->header, exception);
        shaped = true;
    }
    struct header header = layout->header;
    if (layout->codes.count) {
        extend_key(parser, span_of("="));
        for (size_t i = 0; i < layout->codes.count; i++)
            extend_key(parser, mask_code(&parser->skeleton, layout->codes.at[i]));
        layout = layout_of_key(parser, &fresh);
    }
    *template = layout->template;
    if (layout->learned || (!learn && *template != TEMPLATE_NONE))
        return header;
    if (!shaped)
        make_shape(parser, header, exception);
    struct miner_answer answer =
        miner_match(parser->miner, &(struct miner_query){bytes_span(&parser->shape), event->text,
                                                         event->head, learn});
    *template = answer.template;
    layout->template = answer.final ? answer.template : TEMPLATE_NONE;
    layout->learned = answer.final && learn;
    return header;
}

static void read_structured(struct log_parser *parser, const struct log_event *event, bool learn,
                            struct log_record *record)
{
    const struct structured *fields = &parser->structured;
    skeleton_make(&parser->skeleton, bytes_span(&fields->parts[PART_MESSAGE]));
    struct header header = {.level = fields->journal ? LEVEL_NONE : fields->level};
    find_template(parser, &header, event, learn, &record->template);
    record->host = bytes_span(&fields->parts[PART_HOST]);
    record->program = bytes_span(&fields->parts[PART_PROGRAM]);
    record->key = bytes_span(&fields->parts[PART_KEY]);
    record->stamp = stamp_find(bytes_span(&fields->parts[PART_TIME]));
    record->trouble = fields->level == LEVEL_ERROR;
}

static void read_plain(struct log_parser *parser, const struct log_event *event, bool learn,
                       struct log_record *record)
{
    record->stamp = stamp_find(event->head);
    skeleton_make(&parser->skeleton, span_slice(event->head, record->stamp.columns_size, SIZE_MAX));
    struct header header = find_template(parser, NULL, event, learn, &record->template);
    record->host = skeleton_source(&parser->skeleton, header.host);
    record->program = skeleton_source(&parser->skeleton, header.program);
    record->key = span_of("");
    record->trouble = false;
}

void log_parser_read(struct log_parser *parser, const struct log_event *event, bool learn,
                     struct log_record *record)
{
    if (log_parser_bytes(parser) > MOST_CACHE_BYTES)
        log_parser_reset(parser);
    if (structured_parse(&parser->structured, event->head, bytes_span(&parser->key_field)))
        read_structured(parser, event, learn, record);
    else
        read_plain(parser, event, learn, record);
    if (record->template == TEMPLATE_NONE) {
        record->name = bytes_span(&parser->shape);
        return;
    }
    record->name = template_name(parser->miner, record->template);
    record->trouble |= template_tells_of_trouble(parser->miner, record->template);
    template_add_count(parser->miner, record->template, learn);
}
