// A tokenizer's number, a size, and text. Cut into parts of that size, the text must give the same
// symbols as it does whole.
#include "common/base/choices.h"
#include "tests/fuzz/fuzzing.h"

enum { MOST_PARTS = 64 };
static const char *const kinds[] = {TOKENS_NAMES};

static bool feed(struct subject *subject, struct span text, bool end, struct packer *symbols)
{
    struct packer request = {0};
    struct map map = request_begin(&request, "observe", span_of("m"));
    pack_string(map_key(&map, "stream"), "s");
    pack_bool(map_key(&map, "echo"), true);
    pack_bool(map_key(&map, "end"), end);
    pack_int(map_key(&map, "predict"), 1);
    pack_bytes(map_key(&map, "text"), text);
    const msgpack_object *echo = object_get(subject_call(subject, &request), "symbols");
    for (uint32_t i = 0; echo && i < echo->via.array.size; i++)
        pack_object(symbols, &echo->via.array.ptr[i]);
    return echo;
}

static bool tokenize(const char *kind, struct span text, size_t step, struct packer *symbols)
{
    struct subject *subject = subject_new();
    subject_start(subject);
    struct packer request = {0};
    struct map map = request_begin(&request, "create", span_of("m"));
    pack_string(map_key(&map, "tokens"), kind);
    pack_int(map_key(&map, "states"), 0);
    pack_int(map_key(&map, "order"), 1);
    REQUIRE(subject_call(subject, &request));
    bool accepted = true;
    for (size_t at = 0; accepted && at < text.size; at += step)
        accepted = feed(subject, span_slice(text, at, step), false, symbols);
    subject_check_snapshot(subject);
    accepted = accepted && feed(subject, span_of(""), true, symbols);
    subject_free(subject);
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3)
        return 0;
    const char *kind = kinds[data[0] % COUNT_OF(kinds)];
    struct span text = {(const char *)data + 2, size - 2};
    struct packer whole = {0}, cut = {0};
    size_t step = data[1] + 1U + text.size / MOST_PARTS;
    if (tokenize(kind, text, text.size, &whole) && tokenize(kind, text, step, &cut))
        REQUIRE(span_equal(packer_span(&whole), packer_span(&cut)));
    packer_free(&whole);
    packer_free(&cut);
    return 0;
}
