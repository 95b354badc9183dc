#include <zmq.h>

#include "client/cli/cli.h"
#include "proto/codec/certificate.h"

static bool run(struct cli *cli)
{
    struct certificate certificate;
    if (cli->options.operand_count != 1)
        return CLI_FAIL(cli, "give the path of the new certificate, as in `nextsym keygen server`");
    if (zmq_curve_keypair(certificate.public_key, certificate.secret_key) != 0)
        return CLI_FAIL(cli, "this build of ZeroMQ has no CURVE");
    if (!certificate_write(cli->options.operands[0], &certificate, &cli->status))
        return false;
    row_text(cli->out, "public_key", span_of(certificate.public_key));
    row_end(cli->out);
    return true;
}

const struct command command_keygen = {
    .name = "keygen",
    .operands = "FILE",
    .summary = "Make a pair of keys for tcp, as CZMQ certificates.",
    .details = "Writes the public key to FILE and prints it, and writes both keys to FILE_secret, "
               "which only you can read. It replaces neither file. The daemon and each client need "
               "a pair; hand the other side FILE alone.",
    .example = "nextsym keygen server && nextsym keygen laptop\n"
               "nextsymd --listen tcp://0.0.0.0:5670 --certificate server --allow laptop",
    .reach = REACH_NOTHING,
    .run = run,
};
