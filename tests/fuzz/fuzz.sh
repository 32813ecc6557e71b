#!/usr/bin/env bash
# fuzz.sh BUILD [SECONDS [FLAG...]]: seeds BUILD/corpus and runs libFuzzer. See readers.cpp.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$here/../..
corpus=$1/corpus
mkdir -p "$corpus"

# seed READER NAME, with the file on standard input
seed() { { echo "$1" && cat; } >"$corpus/$1-$2"; }
encode() { protoc --proto_path="$root/models/formats/caffe" --encode="$1" caffe.proto; }

for file in "$here"/seeds/*.{prototxt,yaml,csv,rows,labels,names} "$root"/configs/networks/*.yaml; do
  seed "${file##*.}" "${file##*/}" <"$file"
done
encode Trained <"$here/seeds/trained.txtpb" | seed caffemodel trained
encode Blob <<<"shape { dim: [2, 3] } data: [1, 2, 3, 4, 5, 6]" | seed binaryproto mean
head -c 3073 "$root/configs/data/cifar10-sample.bin" | seed data cifar
printf '\0\0\x08\x03\0\0\0\x01\0\0\0\x02\0\0\0\x03abcdef' | seed data idx
printf "\x93NUMPY\x01\0\x35\0{'descr':'|u1','fortran_order':True,'shape':(2,2,1),}abcd" | seed data npy
while read -r model; do
  folder=${model%/*}
  seed onnx "${folder##*/}" <"$model"
done < <(find /usr/share/libonnx-testdata "${DSE_REFERENCE_DIR:-$here}" -name '*.onnx' -size -32k)

# Protobuf's library is not instrumented, so its containers' annotations would be out of step.
# The readers' own limits allow 2 GiB of values.
ASAN_OPTIONS=detect_container_overflow=0:quarantine_size_mb=64 exec "$1/bin/fuzz" "$corpus" \
  -max_total_time="${2:-60}" -max_len=32768 -timeout=60 -rss_limit_mb=4096 -print_final_stats=1 \
  -artifact_prefix="$1/" "${@:3}"
