nextsymd(8)

# NAME

nextsymd - learn n-gram and hidden Markov models from live streams of symbols

# SYNOPSIS

*nextsymd* [*--listen* _ENDPOINT_]... [*--state* _PATH_] [_OPTIONS_]

# DESCRIPTION

*nextsymd* holds models, updates them from the requests of many clients, and
answers questions about them. It stays in the foreground and logs to standard
error. Its log never holds symbols.

A reply to a change means that the change is on disk. After a crash the daemon
restores its models, open streams and producers from the state folder. If a file
there is damaged, it stops, and prints the *nextsym salvage* command that saves
the rest. While the disk fails, changes are refused with _io_error_ and queries
are answered.

An _ENDPOINT_ is *ipc://*_PATH_ or *tcp://*_HOST_*:*_PORT_. Abstract ipc names
are refused, and every tcp endpoint needs *--certificate* and *--allow*.

# OPTIONS

*--listen* _ENDPOINT_
	Serve requests here, to ZeroMQ's REQ and DEALER sockets. With
	*unix://*_PATH_, serve them on a plain Unix socket, which is faster.
	Repeatable. Unless systemd passes sockets, the default is one of each kind:
	_socket_ and _direct_, in _$XDG_RUNTIME_DIR/nextsym_.

*--state* _PATH_
	The folder of the models. The default is _$STATE_DIRECTORY_, or else
	_$XDG_STATE_HOME/nextsym_, or else _~/.local/state/nextsym_.

*--max-memory* _SIZE_
	Keep the models, requests and queues within this size, such as 512M or 1.5G.
	Past it, the model that grows gets _no_memory_. The daemon itself needs up to
	128 MiB more. The default is half of the memory of the machine or of the
	daemon's control group.

*--events* _ENDPOINT_
	Publish alerts on a PUB socket.

*--pull* _MODEL_*=*_ENDPOINT_
	Feed the frames of a PULL socket to this model, as lines. A missing model is
	created with the _log_ tokenizer. While memory or the disk is full, the
	senders wait. Repeatable.

*--group* _GROUP_
	Let this group use the ipc sockets that the daemon makes. Otherwise only its
	own user may, and the group of a socket that systemd passes.

*--certificate* _PATH_
	The daemon's CURVE keys, from *nextsym keygen* _PATH_.

*--allow* _PATH_
	Admit over tcp the client with this public certificate, or those of all the
	certificates in this folder. Repeatable.

*--config* _PATH_
	Read further settings from this file.

*--check-config*
	Check the settings and the keys, print the settings, and exit.

*--help*
	Print a summary and exit.

*--version*
	Print the version and exit.

# CONFIGURATION

Each option that takes a value, other than *--config*, can be a line of an INI
file. An option on the command line replaces the file's lines of that name.

```
[nextsymd]
max-memory = 2G
pull = syslog=ipc:///run/nextsym/syslog
```

Given neither *--config* nor *--listen*, the daemon reads _nextsymd.conf_ if it
is in _$CONFIGURATION_DIRECTORY_, or without that variable in
_$XDG_CONFIG_HOME/nextsym_ or _~/.config/nextsym_.

# SIGNALS

*SIGTERM*, *SIGINT*
	Finish the requests that have begun, save everything, and exit. A _fit_ is
	given up, and its client is told to send it again.

*SIGHUP*
	Read *max-memory* and *allow* again, and end the connections of keys that are
	no longer allowed. If the settings are wrong, the old ones stay.

# EXIT STATUS

0 after a clean stop; 1 if a socket or the state folder cannot be used, or the
last changes could not be saved; 2 if the settings are wrong.

# FILES

_/etc/nextsym/nextsymd.conf_, _/var/lib/nextsym_, _/run/nextsym_
	The settings, state and sockets of the system's daemon, which serves the
	group *nextsym*.

# EXAMPLES

Start your own daemon on its first request:

```
systemctl --user enable --now nextsym.socket
```

Run a private one in this folder, and use it:

```
nextsymd --listen ipc://./socket --state ./models &
nextsym ping --connect ipc://./socket
```

# SEE ALSO

*nextsym*(1), *nextsym-protocol*(7), and service.md among the package's documents.
