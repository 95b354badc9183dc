#include "client/lib/exchange.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "client/lib/numbering.h"
#include "client/lib/reply_value.h"
#include "common/base/bounds.h"
#include "common/base/mem.h"
#include "proto/codec/unpack.h"

enum { PART_BYTES = 4 << 20, ZONE_BYTES = 1000 };

struct reply *reply_new(struct span frame, struct status *status)
{
    struct reply *reply = malloc(sizeof *reply + frame.size + 1);
    if (!reply || !msgpack_zone_init(&reply->zone, ZONE_BYTES)) {
        free(reply);
        status_set(status, STATUS_NO_MEMORY, "the client has no memory for the reply");
        return NULL;
    }
    mem_advise_huge(reply, frame.size);
    memcpy(reply->bytes, frame.data, frame.size);
    if (unpack_map((struct span){reply->bytes, frame.size}, &reply->zone, &reply->map, status))
        return reply;
    reply_free(reply);
    status_set(status, STATUS_UNAVAILABLE, "the reply is not a msgpack map; is this nextsymd?");
    return NULL;
}

void reply_free(struct reply *reply)
{
    if (!reply)
        return;
    msgpack_zone_destroy(&reply->zone);
    free(reply);
}

static const nextsym_value *reply_get(const struct reply *reply, const char *key)
{
    return nextsym_get(object_value(&reply->map), key);
}

void reply_status(const struct reply *reply, struct status *status)
{
    status->code = STATUS_OK;
    if (nextsym_bool(reply_get(reply, "ok")))
        return;
    const nextsym_value *error = reply_get(reply, "error");
    const char *name = nextsym_text(nextsym_get(error, "code"));
    enum status_code code = STATUS_UNAVAILABLE;
    while (code > STATUS_BAD_REQUEST && strcmp(name, status_code_name(code)) != 0)
        code--;
    status_set(status, code, "%s", nextsym_text(nextsym_get(error, "message")));
}

struct exchange *exchange_new(void)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (exchange)
        memset(exchange, 0, offsetof(struct exchange, status.message) + 1);
    return exchange;
}

void exchange_rewind(struct exchange *exchange)
{
    reply_free(exchange->download);
    reply_free(exchange->reply);
    packer_free(&exchange->frame);
    packer_free(&exchange->parts);
    exchange->download = exchange->reply = NULL;
    exchange->uploaded = 0;
    exchange->state = EXCHANGE_DUE;
}

void exchange_finish(struct exchange *exchange)
{
    packer_free(&exchange->request);
    packer_free(&exchange->frame);
    packer_free(&exchange->parts);
    exchange->state = EXCHANGE_FINISHED;
}

void exchange_free(struct exchange *exchange)
{
    if (!exchange)
        return;
    exchange_rewind(exchange);
    packer_free(&exchange->request);
    free(exchange);
}

static bool is_large(const struct exchange *exchange)
{
    return exchange->request.buffer.size > MAX_REQUEST_BYTES;
}

bool exchange_in_parts(const struct exchange *exchange)
{
    return exchange->state != EXCHANGE_FINISHED && (is_large(exchange) || exchange->download);
}

// Adds the fields that are the library's, in place of any that it added before.
static void add_library_fields(struct exchange *exchange)
{
    struct map map = exchange->fields;
    exchange->request.buffer.size = exchange->fields_size;
    pack_uint(map_key(&map, "id"), exchange->id);
    if (exchange->drops && exchange->resent)
        pack_bool(map_key(&map, "missing_ok"), true);
    if (exchange->producer) {
        pack_string(map_key(&map, "producer"), exchange->producer->name);
        pack_int(map_key(&map, "seq"), exchange->seq);
        exchange->sent_seq = exchange->seq;
    }
}

static void pack_upload(struct exchange *exchange, const char *owner, struct map *map)
{
    char transfer[MAX_NAME_BYTES];
    snprintf(transfer, sizeof transfer, "%s/%" PRIu64, owner, exchange->id);
    struct span whole = packer_span(&exchange->request);
    struct span part = span_slice(whole, exchange->uploaded, PART_BYTES);
    pack_string(map_key(map, "op"), "upload");
    pack_string(map_key(map, "transfer"), transfer);
    pack_uint(map_key(map, "size"), whole.size);
    pack_uint(map_key(map, "offset"), exchange->uploaded);
    pack_bytes(map_key(map, "data"), part);
    exchange->uploaded += part.size;
}

static void pack_download(const struct exchange *exchange, struct map *map)
{
    pack_string(map_key(map, "op"), "download");
    pack_string(map_key(map, "transfer"), nextsym_text(reply_get(exchange->download, "transfer")));
    pack_uint(map_key(map, "offset"), exchange->parts.buffer.size);
}

bool exchange_send(struct exchange *exchange, const char *owner, struct transport *transport)
{
    struct packer *frame = &exchange->request;
    if (!exchange->uploaded && !exchange->download)
        add_library_fields(exchange);
    if (exchange_in_parts(exchange) && !frame->failed) {
        frame = &exchange->frame;
        packer_free(frame);
        struct map map = map_begin(frame);
        pack_uint(map_key(&map, "id"), exchange->id);
        if (exchange->download)
            pack_download(exchange, &map);
        else
            pack_upload(exchange, owner, &map);
    }
    bool packed = !frame->failed;
    if (packed)
        transport->send(transport, packer_span(frame));
    exchange->state = packed ? EXCHANGE_SENT : EXCHANGE_DUE;
    return packed;
}

// Adds a downloaded part, and says whether it was the last.
static bool take_part(struct exchange *exchange, const struct reply *reply)
{
    const nextsym_value *data = reply_get(reply, "data");
    pack_raw(&exchange->parts, (struct span){nextsym_text(data), nextsym_size(data)});
    int64_t size = nextsym_int(reply_get(exchange->download, "size"));
    if (exchange->parts.failed || nextsym_size(data) == 0)
        return !FAIL(&exchange->status, NO_MEMORY, "the client could not assemble the reply");
    if ((int64_t)exchange->parts.buffer.size < size)
        return false;
    exchange->reply = reply_new(packer_span(&exchange->parts), &exchange->status);
    if (exchange->reply)
        reply_status(exchange->reply, &exchange->status);
    return true;
}

bool exchange_take(struct exchange *exchange, struct reply *reply)
{
    exchange->state = EXCHANGE_DUE;
    reply_status(reply, &exchange->status);
    bool ok = exchange->status.code == STATUS_OK, whole = false;
    if (ok && exchange->download) {
        whole = take_part(exchange, reply);
    } else if (ok && reply_get(reply, "transfer")) {
        exchange->download = reply;
        return false;
    } else if (!ok || !is_large(exchange) || exchange->uploaded == exchange->request.buffer.size) {
        exchange->reply = reply;
        return true;
    }
    reply_free(reply);
    return whole;
}
