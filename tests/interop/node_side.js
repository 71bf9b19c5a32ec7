// node-mavlink's end of a link: its messages, and a listener that speaks with its code alone.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import mavlink from 'node-mavlink';
import { inbox } from '../support/program.js';

export const address = { system: 201, component: 203 };

export const definitions = [
  ...new Set(Object.values(mavlink).flatMap((dialect) => Object.values(dialect?.REGISTRY ?? {}))),
].sort((a, b) => a.MSG_ID - b.MSG_ID);

// Radios hold no key, so their reports leave us unsigned, whoever made them.
const radioReports = [mavlink.common.RadioStatus.MSG_ID, mavlink.ardupilotmega.Radio.MSG_ID];

async function listenUdp(t, incoming) {
  const socket = createSocket('udp4');
  let peer;
  socket.on('message', (bytes, sender) => {
    peer = sender;
    incoming.write(bytes);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  t.after(() => socket.close());
  return {
    port: socket.address().port,
    write: (bytes) => socket.send(bytes, peer.port, peer.address),
  };
}

async function listenTcp(t, incoming) {
  let peer;
  const server = createServer({ noDelay: true }, (socket) => {
    peer = socket;
    socket.on('error', () => socket.destroy()).pipe(incoming);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    peer?.destroy();
    server.close();
  });
  return { port: server.address().port, write: (bytes) => peer.write(bytes) };
}

/** `transport` is "udp" or "tcp". With a `key`, every frame is signed and checked. */
export async function listen(t, { transport, key, version }) {
  const incoming = new PassThrough();
  const magicNumbers = Object.fromEntries(definitions.map((d) => [d.MSG_ID, d.MAGIC_NUMBER]));
  const packets = mavlink.createMavLinkStream(incoming, { magicNumbers });
  let lastSent = 'nothing';
  const nextPacket = inbox(packets, 'data', () => `no frame came after we sent ${lastSent}`);
  const { port, write } = await (transport === 'udp' ? listenUdp : listenTcp)(t, incoming);

  const { MavLinkProtocolV1: V1, MavLinkProtocolV2: V2 } = mavlink;
  const protocol =
    version === 1
      ? new V1(address.system, address.component)
      : new V2(address.system, address.component, key ? V2.IFLAG_SIGNED : 0);
  let sequence = 0;
  let ownStamp = Date.now();
  let theirStamp = 0;

  return {
    port,
    send(message) {
      lastSent = message.constructor.MSG_NAME;
      const frame = protocol.serialize(message, sequence++ % 256);
      write(key ? protocol.sign(frame, 7, key, ++ownStamp) : frame);
    },
    async receive() {
      const packet = await nextPacket();
      assert.equal(packet.protocol.name, protocol.name);
      const mustBeSigned = Boolean(key) && !radioReports.includes(packet.header.msgid);
      assert.equal(packet.signature !== null, mustBeSigned, `signature after ${lastSent}`);
      if (mustBeSigned) {
        assert.ok(packet.signature.matches(key));
        assert.ok(packet.signature.timestamp > theirStamp, 'timestamps rise');
        theirStamp = packet.signature.timestamp;
      }
      return packet;
    },
  };
}
