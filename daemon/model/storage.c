#include "daemon/model/storage.h"

#include "daemon/model/assembly.h"
#include "daemon/model/format1.h"

enum { VERSION = 1 };

static void save_part(struct part part, struct writer *writer)
{
    write_section(writer, part.ops->tag, part.ops->version);
    if (part.ops->save)
        part.ops->save(part.state, writer);
}

void model_save(const struct model *model, bool data, struct writer *writer)
{
    settings_save(&model->settings, writer);
    write_uint(writer, data);
    if (!data)
        return;
    write_section(writer, "model", VERSION);
    write_uint(writer, model->rng.state);
    write_uint(writer, model->observed);
    write_uint(writer, model->since_fade);
    write_uint(writer, model->faded);
    vocab_save(model->vocab, writer);
    write_uint(writer, model->hidden->replacements);
    write_uint(writer, model->parts.count);
    ARRAY_EACH (part, model->parts)
        save_part(*part, writer);
}

// A part that has no section stays as new, which is how a stored model gains one.
static void load_parts(struct model *model, struct reader *reader)
{
    model->hidden->replacements = read_uint(reader);
    ARRAY(void *) loaded = {0};
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--) {
        struct reader ahead = *reader;
        struct part part = model_part(model, read_span(&ahead));
        ARRAY_EACH (state, loaded)
            reader_require(reader, *state != part.state);
        if (!reader_require(reader, part.state) || !part.ops)
            break;
        ARRAY_PUSH(loaded, part.state);
        if (read_section(reader, part.ops->tag, part.ops->version) && part.ops->load)
            part.ops->load(part.state, reader);
    }
    ARRAY_FREE(loaded);
    reader_require(reader, reader->failed || hidden_has_format(model->hidden));
}

static struct model *load_model(const struct settings *settings, struct reader *reader)
{
    struct status ignored;
    if (!read_bool(reader))
        return reader->failed ? NULL : model_new(settings, vocab_new(), &ignored);
    read_section(reader, "model", VERSION);
    uint64_t rng = read_uint(reader), observed = read_uint(reader), since_fade = read_uint(reader);
    bool faded = read_bool(reader);
    struct model *model = model_new(settings, vocab_load(reader), &ignored);
    if (!model || reader->failed)
        return model;
    model->rng.state = rng;
    model->observed = observed;
    model->since_fade = since_fade;
    model->faded = faded;
    (reader->untagged ? format1_load_parts : load_parts)(model, reader);
    return model;
}

struct model *model_load(struct reader *reader)
{
    struct writer given = {0};
    struct settings settings =
        reader->untagged ? format1_load_settings(reader, &given) : settings_load(reader);
    bool valid = reader_require(reader, settings_valid(&settings));
    struct model *model = valid ? load_model(&settings, reader) : NULL;
    ARRAY_FREE(given.bytes);
    if (reader_require(reader, model))
        return model;
    model_free(model);
    return NULL;
}
