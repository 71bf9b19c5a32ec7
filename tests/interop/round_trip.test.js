// node-mavlink encodes each message, and peer.cpp says what it decoded. Then the peer encodes
// other values, and node-mavlink says what it decoded. So no mistake can cancel itself out.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildPath, startProgram, tempFolder } from '../support/program.js';
import { address, definitions, listen } from './node_side.js';

const peerProgram = 'tests/interop/interop_peer';

// What node-mavlink defines and we do not, or not alike.
const leftOut = {
  BATTERY_STATUS_V2: 'its fields have changed',
  CONTROL_STATUS: 'its fields have changed',
  GLOBAL_POSITION: 'its id is now GLOBAL_POSITION_SENSOR',
};

// It carries a secret key, so a hub hands it to nobody. It is sent, and must get no answer.
const withheld = 'SETUP_SIGNING';

const ourDefinitions = execFileSync(buildPath(peerProgram), { encoding: 'utf8' })
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function difference(theirs) {
  const ours = ourDefinitions.find(({ id }) => id === theirs.MSG_ID);
  if (!ours) return 'all.xml no longer has its id';
  if (ours.name !== theirs.MSG_NAME) return `its id is now ${ours.name}`;
  if (ours.crc_extra !== theirs.MAGIC_NUMBER) return 'its fields have changed';
}

// HEARTBEAT goes last: it makes both ends autopilots, which are not sent a radio's reports.
const alike = definitions.filter((definition) => !difference(definition)).reverse();

// node-mavlink would send extensions in MAVLink 1, which has none.
const inV1 = alike.filter((d) => d.MSG_ID < 256 && !d.FIELDS.some((field) => field.extension));

// The peer adds one to each value, so these make its answer ours.
const targets = {
  target: address.system - 1,
  target_system: address.system - 1,
  target_component: address.component - 1,
};

// The `n`th value of a message. It fills its type, is not zero and leaves room for one more.
function sampleValue(type, n) {
  if (type === 'char') return 33 + (n % 93);
  if (type === 'float') return -1000.25 - n;
  if (type === 'double') return 1e10 + n + 2 ** -16;
  const [, unsigned, bits] = type.match(/^(u?)int(\d+)/);
  if (bits === '8') return unsigned ? 254 - (n % 254) : -128 + (n % 127);
  const pattern = (0x8192a3b4c5d6e701n >> (64n - BigInt(bits))) + BigInt(n);
  const value = unsigned ? pattern : BigInt.asIntN(Number(bits), pattern);
  return bits === '64' ? value : Number(value);
}

/** A list of numbers for each field, by its name in the XML. */
function sampleValues(definition) {
  let n = 0;
  const values = ({ source, type, length }) =>
    Array.from(
      { length: length || 1 },
      () => targets[source] ?? sampleValue(type.replace('[]', ''), n++),
    );
  return new Map(definition.FIELDS.map((field) => [field.source, values(field)]));
}

function messageOf(definition, values, change = (value) => value) {
  const message = new definition();
  for (const { name, source, type, length } of definition.FIELDS) {
    const list = values.get(source).map(change);
    message[name] = type === 'char[]' ? String.fromCharCode(...list) : length ? list : list[0];
  }
  return message;
}

const oneMore = (value) => (typeof value === 'bigint' ? value + 1n : value + 1);

function assertPeerDecoded(line, definition, values) {
  const { name, fields } = JSON.parse(line);
  assert.equal(name, definition.MSG_NAME);
  for (const [field, sent] of values) {
    const read = typeof sent[0] === 'bigint' ? BigInt : Number;
    assert.deepEqual(
      fields[field]?.map((text) => read(text)),
      sent,
      `${name}.${field}`,
    );
  }
  // Extensions that are newer than node-mavlink.
  for (const field of Object.keys(fields).filter((field) => !values.has(field))) {
    assert.ok(
      fields[field].every((text) => text === '0'),
      `${name}.${field}`,
    );
  }
}

// Until it is spoken to, the peer announces itself with empty messages.
const isAnnouncement = (packet) => packet.payload.every((byte) => byte === 0);

async function connect(t, { transport, signed, routed, version }) {
  const key = signed ? randomBytes(32) : undefined;
  const folder = tempFolder(t);
  const options = (name) => {
    if (!key) return `?name=${name}&version=${version}`;
    writeFileSync(join(folder, name), key.toString('hex'), { mode: 0o600 });
    return `?name=${name}&key=${join(folder, name)}`;
  };

  const node = await listen(t, { transport, key, version });
  let port = node.port;
  if (routed) {
    const far = `${transport}out:127.0.0.1:${port}${options('far')}`;
    const near = `${transport}in:127.0.0.1:0${options('near')}`;
    port = await startProgram(t, ['route', far, near]).port('near');
  }
  const peer = startProgram(
    t,
    [`${transport}out:127.0.0.1:${port}${options('peer')}`],
    peerProgram,
  );
  assert.ok(isAnnouncement(await node.receive()));
  return { node, peer };
}

async function roundTrips(t, link, messages) {
  const { node, peer } = await connect(t, link);
  for (const definition of messages) {
    const values = sampleValues(definition);
    node.send(messageOf(definition, values));
    if (definition.MSG_NAME === withheld) continue;
    let answer = await node.receive();
    while (isAnnouncement(answer)) answer = await node.receive();

    assertPeerDecoded(await peer.nextLine(), definition, values);
    const { msgid, sysid, compid } = answer.header;
    assert.deepEqual([msgid, sysid, compid], [definition.MSG_ID, 200, 202]);
    assert.deepEqual(
      answer.protocol.data(answer.payload, definition),
      messageOf(definition, values, oneMore),
    );
  }
  t.diagnostic(`${messages.length} messages`);
}

test('only the listed messages are left out', () => {
  const differing = definitions.filter(difference).map((d) => [d.MSG_NAME, difference(d)]);
  assert.deepEqual(Object.fromEntries(differing), leftOut);
  assert.equal(alike.length, 333);
});

for (const routed of [false, true]) {
  for (const transport of ['udp', 'tcp']) {
    const way = `${transport}, ${routed ? 'through mavloom route' : 'directly'}`;
    for (const signed of [false, true]) {
      test(`${signed ? 'signed' : 'unsigned'} over ${way}`, (t) =>
        roundTrips(t, { transport, routed, signed, version: 2 }, alike));
    }
    test(`MAVLink 1 over ${way}`, (t) => roundTrips(t, { transport, routed, version: 1 }, inV1));
  }
}
