// Putting fields, and the requests that have a function of their own.
#include "client/lib/client.h"
#include "proto/codec/packed.h"
#include "proto/codec/unpack.h"

void nextsym_put_bool(nextsym *client, const char *field, bool value)
{
    pack_bool(client_field(client, field), value);
}

void nextsym_put_int(nextsym *client, const char *field, int64_t value)
{
    pack_int(client_field(client, field), value);
}

void nextsym_put_real(nextsym *client, const char *field, double value)
{
    pack_real(client_field(client, field), value);
}

void nextsym_put_string(nextsym *client, const char *field, const char *text)
{
    if (text)
        pack_symbol(client_field(client, field), span_of(text));
}

void nextsym_put_bytes(nextsym *client, const char *field, const void *bytes, size_t size)
{
    pack_bytes(client_field(client, field), (struct span){bytes, size});
}

void nextsym_put_strings(nextsym *client, const char *field, const char *const *texts, size_t count)
{
    struct packer *packer = client_field(client, field);
    pack_array(packer, count);
    for (size_t i = 0; i < count; i++) {
        if (texts[i])
            pack_symbol(packer, span_of(texts[i]));
        else
            pack_nil(packer);
    }
}

void nextsym_put_uints(nextsym *client, const char *field, const uint32_t *items, size_t count)
{
    pack_packed(client_field(client, field),
                (struct packed){PACKED_UINT32, (const char *)items, count, 1});
}

void nextsym_put_reals(nextsym *client, const char *field, const double *items, size_t rows,
                       uint32_t width)
{
    pack_packed(client_field(client, field),
                (struct packed){PACKED_REALS, (const char *)items, rows * width, width});
}

void nextsym_put_packed(nextsym *client, const char *field, const void *packed, size_t size)
{
    if (!unpack_count((struct span){packed, size}))
        client_spoil(client, "what `nextsym_put_packed` got is not exactly one msgpack value");
    pack_raw(client_field(client, field), (struct span){packed, size});
}

bool nextsym_create(nextsym *client, const char *model, const char *tokens)
{
    nextsym_begin(client, "create", model);
    nextsym_put_string(client, "tokens", tokens);
    return nextsym_call(client);
}

bool nextsym_learn(nextsym *client, const char *model, const char *text)
{
    nextsym_begin(client, "observe", model);
    nextsym_put_string(client, "text", text);
    return nextsym_call(client);
}

const nextsym_value *nextsym_predict(nextsym *client, const char *model, const char *context, int k)
{
    nextsym_begin(client, "predict", model);
    nextsym_put_string(client, "context", context);
    nextsym_put_int(client, "k", k);
    return nextsym_get(nextsym_call(client), "predictions");
}
