// The version of the layout of all that is stored: snapshots, log records and exported models.
#pragma once

enum { STORAGE_FORMAT = 2 };
