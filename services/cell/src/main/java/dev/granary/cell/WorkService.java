package dev.granary.cell;

import com.sun.management.OperatingSystemMXBean;
import dev.granary.cell.cache.FlashCache;
import dev.granary.engine.Engine;
import dev.granary.model.placement.CellWork;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.WorkServiceGrpc;
import dev.granary.protocol.wire.WorkWire;
import io.grpc.stub.StreamObserver;
import java.lang.management.ManagementFactory;

/** Tells coordinators one cell's totals. */
final class WorkService extends WorkServiceGrpc.WorkServiceImplBase {
    private final CellService calls;
    private final FlashCache cache;
    private final Engine engine;
    private final String engineId;

    WorkService(CellService calls, FlashCache cache, Engine engine, String engineId) {
        this.engine = engine;
        this.engineId = engineId;
        this.calls = calls;
        this.cache = cache;
    }

    @Override
    public void report(WorkWire.WorkRequest request, StreamObserver<WorkWire.WorkReply> caller) {
        Statuses.answer(caller, () -> {
            calls.named(request.getCellId());
            long cpuNanos = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getProcessCpuTime();
            CellWork work = calls.totals().with(cpuNanos, cache.bytes());
            return WorkWire.WorkReply.newBuilder()
                    .setWork(ModelCodec.encode(work))
                    .setEngineId(engineId)
                    .putAllCpuNanosByGroup(engine.cpuNanosByGroup())
                    .build();
        });
    }
}
