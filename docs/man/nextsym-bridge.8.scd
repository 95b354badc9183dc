nextsym-bridge(8)

# NAME

nextsym-bridge - feed a NATS JetStream subject to a nextsym model

# SYNOPSIS

*nextsym-bridge* *-m* _MODEL_ [_OPTIONS_] _SUBJECT_

# DESCRIPTION

Feeds the messages of _SUBJECT_, which may hold wildcards, to a model of *nextsymd*(8), in order and
exactly once. Each message is text: one or more whole sequences, or lines of a log. A message that
the tokenizer refuses is reported and skipped. Messages that the stream drops before they are read are
reported too. The stream's retention policy must be *limits*.

The daemon stores the bridge's position with the data, so the bridge may be ended at any moment.
Once it has started, it waits and reconnects if a NATS server or the daemon goes away.

# OPTIONS

*-m*, *--model* _MODEL_
	The model, which is created if it is missing.

*--tokens* _KIND_
	Its tokenizer. The default for a new model is *symbols*.

*--connect* _ENDPOINT_
	The daemon: otherwise $NEXTSYM_ENDPOINT, or the user's socket. For tcp, the keys are in
	$NEXTSYM_CERTIFICATE and $NEXTSYM_SERVER_KEY.

*--system*
	Use the system's daemon.

*--nats* _URL_,...
	The servers: otherwise $NATS_URL, or nats://localhost:4222. Put a URL that holds a password in
	the variable, where other users cannot read it.

*--credentials* _FILE_
	A NATS user's credentials.

*--ca* _FILE_
	Use TLS, and trust these authorities.

*--producer* _NAME_
	The name under which the daemon keeps the position. The default is nats:_SUBJECT_.

*--drain*
	Exit once every message so far is learned.

# FILES

/etc/nextsym/bridge-_NAME_.env
	Sets MODEL, SUBJECT, and perhaps NATS_URL and OPTIONS, for nextsym-bridge@_NAME_.service.

# EXIT STATUS

0 after *--drain*; 1 if the daemon or the stream could not be reached at the start; 2 on a fault
that needs the operator.

# SEE ALSO

*nextsym*(1), *nextsymd*(8), and scaling.md among the package's documents.
