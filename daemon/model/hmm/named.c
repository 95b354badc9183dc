#include "daemon/model/hmm/named.h"

#include "common/base/bounds.h"
#include "common/base/quote.h"

// Models are compared by these bytes, so an HMM of symbols keeps the version that it had.
enum { SYMBOLS_VERSION = 1, VERSION = 2 };

void named_hmm_free(struct named_hmm *hmm)
{
    hmm_table_free(hmm->table);
    vocab_free(hmm->states);
    vocab_free(hmm->symbols);
    *hmm = (struct named_hmm){0};
}

size_t named_hmm_bytes(const struct named_hmm *hmm)
{
    return hmm_table_bytes(hmm->table) + vocab_bytes(hmm->states) + vocab_bytes(hmm->symbols);
}

void named_hmm_save(const struct named_hmm *hmm, struct writer *writer)
{
    write_section(writer, "hmm", hmm->table->family ? VERSION : SYMBOLS_VERSION);
    vocab_save(hmm->states, writer);
    vocab_save(hmm->symbols, writer);
    hmm_table_save(hmm->table, writer);
    if (hmm->table->family)
        hmm_table_save_numbers(hmm->table, writer);
}

struct named_hmm named_hmm_load(struct reader *reader)
{
    unsigned version = read_section(reader, "hmm", VERSION);
    struct named_hmm hmm = {.states = vocab_load(reader)};
    hmm.symbols = vocab_load(reader);
    hmm.table = hmm_table_load(reader);
    if (hmm.table && version > SYMBOLS_VERSION)
        hmm_table_load_numbers(hmm.table, reader);
    reader_require(reader, hmm.table && hmm.table->chain->states == vocab_limit(hmm.states));
    return hmm;
}

bool states_check(const struct vocab *known, const struct vocab *names, struct status *status)
{
    size_t total = vocab_limit(known);
    for (symbol_id id = 0; id < vocab_limit(names); id++)
        total += vocab_find(known, vocab_text(names, id)) == SYMBOL_UNKNOWN;
    if (total > MAX_STATES)
        return FAIL(status, TOO_LARGE, "an HMM has at most %d states, not %zu", MAX_STATES, total);
    for (symbol_id id = 0; id < vocab_limit(names); id++)
        if (vocab_text(names, id).size > MAX_NAME_BYTES)
            return FAIL(status, TOO_LARGE, "the name of the state %s is over %d bytes long",
                        quote(vocab_text(names, id)).text, MAX_NAME_BYTES);
    return true;
}
