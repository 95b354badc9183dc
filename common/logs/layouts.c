#include "common/logs/layouts.h"

#include "common/base/vocab.h"
#include "common/logs/clean.h"
#include "common/logs/field_scan.h"

enum { MOST_BYTES = 4 << 20 };

void layouts_free(struct layouts *layouts)
{
    vocab_free(layouts->keys);
    layouts->keys = NULL;
    ARRAY_FREE(layouts->items);
    ARRAY_FREE(layouts->slots);
    ARRAY_FREE(layouts->shape);
}

size_t layouts_bytes(const struct layouts *layouts)
{
    return (layouts->keys ? vocab_bytes(layouts->keys) : 0) + ARRAY_BYTES(layouts->items) +
           ARRAY_BYTES(layouts->slots);
}

// No line has a line feed in it, so this cannot make two keys alike.
static void extend_key(struct layouts *layouts, struct span more)
{
    layouts->skeleton.text[layouts->key_size++] = '\n';
    mem_move(layouts->skeleton.text + layouts->key_size, more.data, more.size);
    layouts->key_size += more.size;
}

// Finds or adds the layout under the present key. A new one has no template.
static struct layout *layout_of_key(struct layouts *layouts, bool *fresh)
{
    uint32_t index =
        vocab_add(layouts->keys, (struct span){layouts->skeleton.text, layouts->key_size});
    *fresh = index == layouts->items.count;
    if (*fresh) {
        ARRAY_PUSH(layouts->items, (struct layout){.answer.template = TEMPLATE_NONE});
        layouts->full = layouts_bytes(layouts) > MOST_BYTES;
    }
    return &layouts->items.items[index];
}

static void begin_shape(struct layouts *layouts, enum level level)
{
    static const char *const names[] = {"", "", "WARN ", "ERROR ", "FATAL "};
    layouts->shape.count = 0;
    bytes_append(&layouts->shape, span_of(names[level]));
}

static void end_shape(struct layouts *layouts)
{
    if (layouts->exception.size) {
        bytes_append(&layouts->shape, span_of(" | "));
        bytes_append(&layouts->shape, layouts->exception);
    }
}

static struct codes make_shape(struct layouts *layouts, const struct header *header)
{
    begin_shape(layouts, header->level);
    struct codes codes = mask_message(&layouts->skeleton, header->message, &layouts->shape);
    end_shape(layouts);
    return codes;
}

static void make_access_shape(struct layouts *layouts, const struct layout *layout, uint16_t hole)
{
    begin_shape(layouts, layout->header.level);
    bytes_append(&layouts->shape, skeleton_source(&layouts->skeleton, layout->access.method));
    bytes_append(&layouts->shape, span_of(" " MASK " "));
    bytes_append(&layouts->shape, skeleton_hole(&layouts->skeleton, hole));
    end_shape(layouts);
}

static void pass_over(void *context, const struct field *field)
{
    (void)context, (void)field;
}

static void describe(struct layouts *layouts, struct layout *layout, const enum level *level)
{
    const struct skeleton *skeleton = &layouts->skeleton;
    struct span text = {skeleton->text, skeleton->size};
    struct header header = level ? header_of_message(text, *level) : header_parse(text);
    struct span message = span_slice(text, header.message, text.size);
    layout->header = header;
    layout->host = skeleton_extent(skeleton, header.host);
    layout->program = skeleton_extent(skeleton, header.program);
    layout->process = skeleton_extent(skeleton, header.process);
    layout->message = skeleton_extent(skeleton, (struct range){header.message, 0}).from;
    layout->codes = make_shape(layouts, &header);
    layout->access = access_find(skeleton, header.columns);
    layout->fields_follow = !level && header.message &&
                            (char_at(message, 0) == '{' || logfmt_scan(message, pass_over, NULL));
    layout->bare = !span_has(line_trim(message), ' ');
}

struct layout *layouts_find(struct layouts *layouts, const enum level *level, struct span exception)
{
    if (layouts->full || !layouts->keys) {
        layouts_free(layouts);
        layouts->keys = vocab_new();
        layouts->full = false;
    }
    layouts->exception = exception;
    layouts->key_size = layouts->skeleton.size;
    if (level || exception.size) {
        extend_key(layouts, (struct span){&"01234"[level ? *level : 0], level != NULL});
        extend_key(layouts, exception);
    }
    bool fresh;
    struct layout *layout = layout_of_key(layouts, &fresh);
    layouts->shaped = fresh;
    if (fresh)
        describe(layouts, layout, level);
    return layout;
}

// Extends the key by the line's codes, and returns the holes that hold them. `status` gets the
// index of the one that `layout->access` gives, or its `count`.
static struct codes read_codes(struct layouts *layouts, const struct layout *layout, size_t *status)
{
    const struct skeleton *skeleton = &layouts->skeleton;
    struct codes kept = {0};
    extend_key(layouts, span_of("="));
    for (size_t i = 0; i < layout->codes.count; i++) {
        struct span code = mask_code(skeleton, layout->codes.at[i]);
        extend_key(layouts, code);
        if (code.size)
            kept.at[kept.count++] = layout->codes.at[i];
    }
    *status = kept.count ? layout->access.count : access_status(&layout->access, skeleton);
    if (*status == layout->access.count)
        return kept;
    uint16_t hole = layout->access.holes[*status];
    extend_key(layouts, (struct span){&(char){(char)('a' + *status)}, 1});
    extend_key(layouts, skeleton_hole(skeleton, hole));
    return (struct codes){1, {skeleton->holes[hole].at}};
}

const struct layout *layouts_match(struct layouts *layouts, struct layout *layout,
                                   struct miner *miner, struct miner_query *query)
{
    size_t first = (size_t)(layout - layouts->items.items), status = layout->access.count;
    struct codes kept = {0};
    if (layout->codes.count || layout->access.count) {
        kept = read_codes(layouts, layout, &status);
        layout = layout_of_key(layouts, &(bool){false});
    }
    if (miner_answer_holds(miner, &layout->answer, query->owner) &&
        (layout->learned || !query->learn))
        return layout;
    const struct layout *own = &layouts->items.items[first];
    bool access = status < own->access.count;
    if (access)
        make_access_shape(layouts, own, own->access.holes[status]);
    else if (!layouts->shaped)
        make_shape(layouts, &own->header);
    query->shape = bytes_span(&layouts->shape);
    uint32_t before = layout->answer.template;
    layout->answer = miner_match(miner, query);
    layout->learned = query->learn;
    if (layout->answer.template == before)
        return layout;
    layout->first_slot = (uint32_t)layouts->slots.count;
    if (layout->answer.template != TEMPLATE_NONE)
        slots_find(&layouts->skeleton, &own->header,
                   access ? span_of("") : template_name(miner, layout->answer.template), kept,
                   &layouts->slots);
    layout->slot_count = (uint32_t)layouts->slots.count - layout->first_slot;
    layouts->full = layouts_bytes(layouts) > MOST_BYTES;
    return layout;
}
