nextsym_part(model
  HEADERS assembly.h batch.h corpus.h cursor.h erasure.h event.h export_format.h
          format1.h ingest.h keyed_corpus.h model.h open_keys.h part.h
          pruning.h sequence.h settings.h sink.h storage.h stream.h stream_input.h values.h
          alerts/alert_history.h alerts/mutes.h
          detector/policy_part.h hmm/fitting.h hmm/hidden.h hmm/hmm_input.h hmm/named.h
          predictor/predictor.h predictor/predictors.h shell/command_offers.h source/source.h
  USES ns_math ns_logs ns_shell ns_table)
