// As much of the zip format as the tests need.
import { crc32, inflateRawSync } from "node:zlib";

/** A zip of one file, not compressed. */
export function zip(name, file) {
  const number = (value, bytes) => Buffer.from(Array.from({ length: bytes }, (_, i) => (value >>> (8 * i)) & 255));
  const [size, zeros] = [number(file.length, 4), Buffer.alloc];
  const entry = [number(20, 2), zeros(8), number(crc32(file), 4), size, size, number(name.length, 2), zeros(2)];
  const local = Buffer.concat([Buffer.from("PK\x03\x04"), ...entry, Buffer.from(name), file]);
  const central = Buffer.concat([Buffer.from("PK\x01\x02"), number(20, 2), ...entry, zeros(14), Buffer.from(name)]);
  const end = [zeros(4), number(1, 2), number(1, 2), number(central.length, 4), number(local.length, 4), zeros(2)];
  return Buffer.concat([local, central, Buffer.from("PK\x05\x06"), ...end]);
}

/** The text of one deflated file. The length of its header's extra field comes just before its name. */
export function unzip(archive, name) {
  const at = archive.indexOf(name);
  return inflateRawSync(archive.subarray(at + name.length + archive.readUInt16LE(at - 2))).toString();
}
