// Putting fields, and the requests that have a function of their own.
#include "client/lib/client.h"
#include "proto/codec/unpack.h"

static struct packer *put_key(nextsym *client, const char *field)
{
    if (field[0] == 'i' && field[1] == 'd' && !field[2])
        client_spoil(client, "the library sets `id` itself");
    return map_key(client_request(client), field);
}

void nextsym_put_bool(nextsym *client, const char *field, bool value)
{
    pack_bool(put_key(client, field), value);
}

void nextsym_put_int(nextsym *client, const char *field, int64_t value)
{
    pack_int(put_key(client, field), value);
}

void nextsym_put_real(nextsym *client, const char *field, double value)
{
    pack_real(put_key(client, field), value);
}

void nextsym_put_string(nextsym *client, const char *field, const char *text)
{
    if (text)
        pack_symbol(put_key(client, field), span_of(text));
}

void nextsym_put_bytes(nextsym *client, const char *field, const void *bytes, size_t size)
{
    pack_bytes(put_key(client, field), (struct span){bytes, size});
}

void nextsym_put_strings(nextsym *client, const char *field, const char *const *texts, size_t count)
{
    struct packer *packer = put_key(client, field);
    pack_array(packer, count);
    for (size_t i = 0; i < count; i++) {
        if (texts[i])
            pack_symbol(packer, span_of(texts[i]));
        else
            pack_nil(packer);
    }
}

void nextsym_put_packed(nextsym *client, const char *field, const void *packed, size_t size)
{
    if (!unpack_count((struct span){packed, size}))
        client_spoil(client, "what `nextsym_put_packed` got is not exactly one msgpack value");
    pack_raw(put_key(client, field), (struct span){packed, size});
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
