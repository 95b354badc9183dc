#include "daemon/engine/state_codec.h"

#include "common/base/bounds.h"
#include "proto/codec/packed.h"

void pack_names(struct packer *packer, const struct vocab *names)
{
    symbol_id count = names ? vocab_limit(names) : 0;
    pack_array(packer, count);
    for (symbol_id id = 0; id < count; id++)
        pack_symbol(packer, vocab_text(names, id));
}

void pack_states(struct packer *packer, const struct vocab *names, const hmm_state *states,
                 size_t count)
{
    pack_array(packer, count);
    if (count <= vocab_limit(names)) {
        for (size_t i = 0; i < count; i++)
            pack_symbol(packer, vocab_text(names, states[i]));
        return;
    }
    // A long path has each name packed once, and then copied in whole blocks.
    enum { BLOCK = 16 };
    struct packer packed = {0};
    size_t offsets[MAX_STATES + 1] = {0}, size = 0;
    for (symbol_id state = 0; state < vocab_limit(names); state++) {
        pack_symbol(&packed, vocab_text(names, state));
        offsets[state + 1] = packed.buffer.size;
    }
    for (size_t i = 0; i < count; i++)
        size += offsets[states[i] + 1] - offsets[states[i]];
    char *out = pack_room(packer, size + BLOCK);
    if (!out || !pack_room(&packed, BLOCK))
        abort();
    for (size_t i = 0; i < count; i++) {
        size_t start = offsets[states[i]], length = offsets[states[i] + 1] - start;
        for (size_t at = 0; at < length; at += BLOCK)
            memcpy(out + at, packed.buffer.data + start + at, BLOCK);
        out += length;
    }
    packer->buffer.size += size;
    packer_free(&packed);
}

void pack_path(struct packer *packer, bool packed, const struct vocab *names,
               const hmm_state *states, size_t count)
{
    _Static_assert(sizeof *states == PACKED_UINT16, "states are packed as they are");
    if (packed)
        pack_packed(packer, (struct packed){PACKED_UINT16, (const char *)states, count, 1});
    else
        pack_states(packer, names, states, count);
}
