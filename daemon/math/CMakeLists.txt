# The static reference LAPACK. The shared one may be any vendor's, which would slow every start of
# the command line and might bring threads that do not survive the daemon's fork.
find_library(LAPACKE liblapacke.a REQUIRED)
find_library(LAPACK liblapack.a PATH_SUFFIXES lapack REQUIRED)
find_library(BLAS libblas.a PATH_SUFFIXES blas REQUIRED)
find_library(FORTRAN_RUNTIME libgfortran.so.5 REQUIRED)

nextsym_part(math
  HEADERS ranking.h anomaly/*.h chain/analysis.h chain/matrix.h
          counts/context.h counts/counts.h counts/estimator.h counts/recency.h
          hmm/decoder.h hmm/family.h hmm/filter.h hmm/fit.h hmm/fit/attempt.h hmm/fit/screen.h
          hmm/fit/starts.h hmm/expectation.h hmm/forecast.h hmm/hmm.h hmm/inference.h
          hmm/learner.h hmm/moments.h hmm/piece.h hmm/tagger.h
  USES ns_base ns_kernel ${UNISTRING})
target_link_libraries(ns_math PRIVATE ${LAPACKE} ${LAPACK} ${BLAS} ${FORTRAN_RUNTIME} m)
