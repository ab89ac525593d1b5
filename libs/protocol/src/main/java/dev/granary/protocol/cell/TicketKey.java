package dev.granary.protocol.cell;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.protocol.wire.CellWire;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Seals tickets, each of which lets its holder run one fragment on one cell for a while. AES-GCM both signs and hides the
 * fragment, whose text would show the holder a policy's values.
 */
public final class TicketKey {
    public static final int MAX_TICKET_BYTES = 8 << 20;
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** What a ticket allows. */
    public record Opened(String cellId, Fragment fragment) {}

    private final SecretKeySpec key;

    TicketKey(ByteString bytes) {
        key = new SecretKeySpec(bytes.toByteArray(), "AES");
    }

    public static TicketKey random() {
        return new TicketKey(ByteString.copyFrom(randomBytes(KEY_BYTES)));
    }

    public ByteString bytes() {
        return ByteString.copyFrom(key.getEncoded());
    }

    public byte[] seal(String cellId, Fragment fragment, Instant expiry) {
        byte[] content = CellWire.TicketContent.newBuilder()
                .setExpiresMillis(expiry.toEpochMilli())
                .setRequest(FragmentWire.encode(fragment).setCellId(cellId))
                .putAllVectors(Maps.transformValues(VectorExchange.namedBy(fragment), VectorExchange::bytesOf))
                .build()
                .toByteArray();
        if (content.length > MAX_TICKET_BYTES - NONCE_BYTES - TAG_BYTES) {
            throw new GranaryException(ErrorCode.LIMIT_EXCEEDED, "A ticket for this query would be over 8 MiB");
        }
        byte[] ticket = Arrays.copyOf(randomBytes(NONCE_BYTES), NONCE_BYTES + content.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, ticket).doFinal(content, 0, content.length, ticket, NONCE_BYTES);
            return ticket;
        } catch (GeneralSecurityException failure) {
            throw GranaryException.from(failure);
        }
    }

    /** Refuses a ticket that this key did not seal, or that has expired. */
    public Opened open(byte[] ticket, Instant now) {
        CellWire.TicketContent content = contentOf(ticket);
        if (now.toEpochMilli() >= content.getExpiresMillis()) {
            throw new GranaryException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "The ticket expired at %s, with its snapshot; granary.snapshot-life sets how long those last"
                            .formatted(Instant.ofEpochMilli(content.getExpiresMillis())));
        }
        return new Opened(
                content.getRequest().getCellId(),
                FragmentWire.decode(
                        content.getRequest(),
                        wire -> VectorExchange.decode(
                                wire.hasDigest() ? content.getVectorsOrThrow(wire.getDigest()) : wire.getPositions(),
                                wire.getCommitted())));
    }

    private CellWire.TicketContent contentOf(byte[] ticket) {
        try {
            if (ticket.length < NONCE_BYTES + TAG_BYTES) {
                throw new AEADBadTagException("Too short");
            }
            return CellWire.TicketContent.parseFrom(
                    cipher(Cipher.DECRYPT_MODE, ticket).doFinal(ticket, NONCE_BYTES, ticket.length - NONCE_BYTES));
        } catch (GeneralSecurityException | InvalidProtocolBufferException forged) {
            throw new GranaryException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "The ticket is not valid here: it was altered, it is for another cell or warehouse, or the cell"
                            + " has restarted",
                    forged);
        }
    }

    private Cipher cipher(int mode, byte[] ticket) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, ticket, 0, NONCE_BYTES));
        return cipher;
    }

    private static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
