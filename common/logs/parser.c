#include "common/logs/parser.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/layouts.h"
#include "common/logs/structured.h"
#include "common/logs/trace.h"

// Of an event's first line, when another joins it; and of the others, when they are searched.
enum { LONGEST_JOINED = SKELETON_BYTES / 2, SEARCHED_BYTES = 8 << 10 };
enum { SLOT_OVERFLOW = 1, SLOT_OTHER_LINES };

struct log_parser {
    struct miner *miner;
    byte_array key_field;
    struct layouts layouts;
    struct structured fields, wrapper_fields;
    byte_array joined;
    struct stamp_memo stamps;

    // The last event, for finding its values.
    const struct layout *layout;
    struct span line;     // of which the skeleton was made, as far as it has values
    struct span rest;     // its other lines
    struct span wrapping; // its first line, if that is an object around it
    bool structured;
    value_array values;
    struct skeleton *rest_skeleton; // NULL until it is needed
};

struct log_parser *log_parser_new(struct miner *miner, struct span key_field)
{
    struct log_parser *parser = NEW(struct log_parser);
    parser->miner = miner;
    bytes_append(&parser->key_field, key_field);
    return parser;
}

void log_parser_reset(struct log_parser *parser)
{
    layouts_free(&parser->layouts);
    structured_free(&parser->fields);
    structured_free(&parser->wrapper_fields);
    ARRAY_FREE(parser->joined);
    parser->stamps = (struct stamp_memo){0};
    ARRAY_FREE(parser->values);
}

void log_parser_free(struct log_parser *parser)
{
    if (!parser)
        return;
    log_parser_reset(parser);
    ARRAY_FREE(parser->key_field);
    free(parser->rest_skeleton);
    free(parser);
}

size_t log_parser_bytes(const struct log_parser *parser)
{
    return sizeof *parser + layouts_bytes(&parser->layouts) + structured_bytes(&parser->fields) +
           structured_bytes(&parser->wrapper_fields);
}

static bool parse_fields(struct log_parser *parser, struct structured *fields, struct span line)
{
    return structured_parse(fields, line, bytes_span(&parser->key_field));
}

// ---- Values

// With its numbers masked, so that it is the same as long as its words are.
static struct span masked_rest(struct log_parser *parser)
{
    if (!parser->rest_skeleton)
        parser->rest_skeleton = NEW(struct skeleton);
    struct span rest = span_slice(parser->rest, *parser->rest.data == '\n', SIZE_MAX);
    skeleton_make(parser->rest_skeleton, rest, &(struct stamp){0});
    return (struct span){parser->rest_skeleton->text, parser->rest_skeleton->size};
}

static const struct log_value *list_values(void *context, size_t *count)
{
    struct log_parser *parser = context;
    const struct layouts *layouts = &parser->layouts;
    value_array *values = &parser->values;
    values->count = 0;
    if (parser->layout->slot_count)
        slots_read(layouts->slots.items + parser->layout->first_slot, parser->layout->slot_count,
                   &layouts->skeleton, parser->line, values);
    if (parser->line.size > layouts->skeleton.taken)
        ARRAY_PUSH(*values,
                   (struct log_value){
                       SLOT_OVERFLOW, .name = span_of(""),
                       .text = span_slice(parser->line, layouts->skeleton.taken, SIZE_MAX)});
    if (parser->rest.size)
        ARRAY_PUSH(*values, (struct log_value){SLOT_OTHER_LINES, .name = span_of(""),
                                               .text = masked_rest(parser)});
    if (parser->structured)
        ARRAY_APPEND(*values, parser->fields.values.items, parser->fields.values.count);
    if (parser->wrapping.size && parse_fields(parser, &parser->wrapper_fields, parser->wrapping))
        ARRAY_EACH (value, parser->wrapper_fields.values)
            if (word_is_capitals(
                    value->name)) // the journal's; a collector's are about the container
                ARRAY_PUSH(*values, *value);
    *count = values->count;
    return values->items;
}

// ---- Records

// What is said further inside an event is the more exact.
static void prefer(struct span *outer, struct span inner)
{
    if (inner.size)
        *outer = inner;
}

// But a wrapper knows best which program it is around, and has the fuller time.
static void take_origin(struct log_record *record, struct span host, struct span program)
{
    if (!record->host.size)
        prefer(&record->host, host);
    if (!record->program.size)
        prefer(&record->program, program);
}

// The line after the first that belongs in the template: the message, if the first line has none,
// or else the first to tell of trouble. A stack trace gives only its exception.
static struct span line_for_template(const struct log_event *event, bool bare)
{
    struct span rest = span_slice(event->rest, 1, SEARCHED_BYTES);
    for (bool first = true; rest.size && (first || !event->traced); first = false) {
        struct span line = line_take(&rest);
        if (first && bare ? !trace_starts_at(line) : !event->traced && text_tells_of_trouble(line))
            return line;
    }
    return span_of("");
}

static struct layout *lay_out_fields(struct log_parser *parser, const struct log_event *event,
                                     struct log_record *record, enum level level)
{
    const struct structured *fields = &parser->fields;
    take_origin(record, fields->host, fields->program);
    prefer(&record->process, fields->process);
    prefer(&record->key, fields->key);
    if (record->stamp.kind < STAMP_EPOCH || (!record->stamp.zoned && fields->time.size)) {
        struct stamp stamp = stamp_find_again(fields->time, &parser->stamps);
        record->stamp = stamp.kind ? stamp : record->stamp;
    }
    parser->structured = true;
    parser->line = (struct span){bytes_span(&fields->message).data, fields->prose_size};
    prefer(&parser->rest, fields->rest);
    skeleton_make(&parser->layouts.skeleton, bytes_span(&fields->message), &(struct stamp){0});
    level = fields->level ? fields->level : level;
    return layouts_find(&parser->layouts, &level, event->exception);
}

static struct layout *lay_out_line(struct log_parser *parser, const struct log_event *event,
                                   struct span line, const struct stamp *stamp)
{
    parser->line = line;
    skeleton_make(&parser->layouts.skeleton, line, stamp);
    return layouts_find(&parser->layouts, NULL, event->exception);
}

static struct layout *lay_out_text(struct log_parser *parser, const struct log_event *event,
                                   struct log_record *record)
{
    struct span line = log_event_content(event);
    struct stamp stamp = stamp_find_again(line, &parser->stamps);
    if (!record->stamp.kind)
        record->stamp = stamp;
    struct layout *layout = lay_out_line(parser, event, line, &stamp);
    const struct skeleton *skeleton = &parser->layouts.skeleton;
    take_origin(record, skeleton_part(skeleton, layout->host, line.data),
                skeleton_part(skeleton, layout->program, line.data));
    prefer(&record->process, skeleton_part(skeleton, layout->process, line.data));
    if (char_at(line, 0) == '<')
        record->level = MAX(record->level, level_of_priority(line));
    if (layout->fields_follow &&
        parse_fields(parser, &parser->fields,
                     span_slice(line, skeleton_offset(skeleton, layout->message), line.size)))
        return lay_out_fields(parser, event, record, layout->header.level);
    struct span second = event->rest.size ? line_for_template(event, layout->bare) : span_of("");
    if (!second.size)
        return layout;
    parser->joined.count = 0;
    bytes_append(&parser->joined, span_slice(line, 0, LONGEST_JOINED));
    bytes_append(&parser->joined, span_of(" | "));
    bytes_append(&parser->joined, second);
    return lay_out_line(parser, event, bytes_span(&parser->joined), &stamp);
}

// An object may be printed over several lines.
static bool parse_own_fields(struct log_parser *parser, const struct log_event *event)
{
    struct span line = log_event_content(event);
    if (!event->rest.size || !span_equal(line_trim(line), span_of("{")))
        return parse_fields(parser, &parser->fields, line);
    parser->joined.count = 0;
    bytes_append(&parser->joined, span_of("{"));
    bytes_append(&parser->joined, event->rest);
    bool parsed = parse_fields(parser, &parser->fields, bytes_span(&parser->joined));
    parser->rest.size *= !parsed;
    return parsed;
}

static void begin_record(struct log_parser *parser, const struct log_event *event,
                         struct log_record *record)
{
    record->host = record->program = record->process = record->key = span_of("");
    record->stamp.kind = STAMP_NONE;
    record->level = LEVEL_NONE;
    record->values = (struct log_values){list_values, parser};
    parser->rest = event->rest;
    parser->wrapping.size = parser->structured = false;
    const struct wrapper *wrapper = event->wrapper;
    if (!wrapper)
        return;
    take_origin(record, wrapper->host, wrapper->program);
    prefer(&record->process, wrapper->process);
    record->stamp = wrapper->stamp;
    record->level = wrapper->level;
    if (!wrapper->json)
        return;
    parser->wrapping = event->head;
    if (parser->key_field.count && parse_fields(parser, &parser->wrapper_fields, event->head))
        record->key = parser->wrapper_fields.key;
}

void log_parser_read(struct log_parser *parser, const struct log_event *event, bool learn,
                     struct log_record *record)
{
    begin_record(parser, event, record);
    struct layout *layout = parse_own_fields(parser, event)
                                ? lay_out_fields(parser, event, record, LEVEL_NONE)
                                : lay_out_text(parser, event, record);
    if (layout->header.stated_level)
        record->level = layout->header.stated_level;
    record->owner = !record->program.size
                        ? 0
                        : (uint32_t)XXH3_64bits(record->program.data, record->program.size);
    struct miner_query query = {
        .text = event->text, .head = event->head, .owner = record->owner, .learn = learn};
    parser->layout = layouts_match(&parser->layouts, layout, parser->miner, &query);
    record->template = parser->layout->answer.template;
    record->trouble = record->level >= LEVEL_ERROR;
    if (record->template == TEMPLATE_NONE) {
        record->name = bytes_span(&parser->layouts.shape);
        return;
    }
    record->name = template_name(parser->miner, record->template);
    record->trouble |= template_tells_of_trouble(parser->miner, record->template);
    template_add_count(parser->miner, record->template, learn);
}

struct stamp log_parser_stamp(struct log_parser *parser, const struct log_event *event)
{
    if (event->wrapper && event->wrapper->stamp.kind)
        return event->wrapper->stamp;
    return stamp_find_again(parse_own_fields(parser, event) ? parser->fields.time
                                                            : log_event_content(event),
                            &parser->stamps);
}
