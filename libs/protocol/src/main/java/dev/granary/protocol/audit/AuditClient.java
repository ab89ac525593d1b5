package dev.granary.protocol.audit;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.security.AuditRecord;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.wire.AuditBatch;
import dev.granary.protocol.wire.AuditLine;
import dev.granary.protocol.wire.AuditQuery;
import dev.granary.protocol.wire.AuditServiceGrpc;
import dev.granary.protocol.wire.AuditServiceGrpc.AuditServiceBlockingStub;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Calls the catalog's audit trail. */
public final class AuditClient {
    private static final int DEADLINE_SECONDS = 10;

    private final AuditServiceBlockingStub stub;

    public AuditClient(Channel catalog) {
        stub = AuditServiceGrpc.newBlockingStub(catalog);
    }

    /** Sending the same id again adds nothing. */
    public void append(String id, List<AuditRecord> records) {
        AuditBatch batch = AuditBatch.newBuilder()
                .setId(id)
                .addAllLines(records.stream().map(AuditClient::encode).toList())
                .build();
        call(trail -> trail.append(batch));
    }

    /** The next records, by their ids; none after the last. */
    public NavigableMap<Long, AuditRecord> read(AuditQuery query) {
        NavigableMap<Long, AuditRecord> page = new TreeMap<>();
        call(trail -> trail.read(query)).getLinesList().forEach(line -> page.put(line.getEntryId(), decode(line)));
        return page;
    }

    private static AuditLine encode(AuditRecord record) {
        ObjectName object = Objects.requireNonNullElse(record.object(), ObjectName.global(""));
        return AuditLine.newBuilder()
                .setTimeMillis(record.timeMillis())
                .setUser(record.user())
                .setAddress(record.address())
                .setAuthentication(record.authentication())
                .setAction(record.action())
                .setObjectSchema(object.schema())
                .setObjectName(object.name())
                .setError(record.error())
                .setSql(record.sql())
                .setCount(record.count())
                .build();
    }

    private static AuditRecord decode(AuditLine line) {
        return new AuditRecord(
                line.getTimeMillis(),
                line.getUser(),
                line.getAddress(),
                line.getAuthentication(),
                line.getAction(),
                line.getObjectName().isEmpty() ? null : new ObjectName(line.getObjectSchema(), line.getObjectName()),
                line.getError(),
                line.getSql(),
                line.getCount());
    }

    private <T> T call(Function<AuditServiceBlockingStub, T> method) {
        try {
            return method.apply(stub.withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS));
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The catalog");
        }
    }
}
