package dev.granary.protocol.cell;

import com.google.common.collect.Maps;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.CellWork;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.WorkServiceGrpc;
import dev.granary.protocol.wire.WorkWire;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Asks cells for their totals. */
public final class WorkClient {
    private static final int DEADLINE_SECONDS = 3;

    private final Channels channels;

    public WorkClient(Channels channels) {
        this.channels = channels;
    }

    /** Asks all at once. A cell that does not answer in time is left out. */
    public Map<CellInfo, CellWork> report(List<CellInfo> cells) {
        return Map.copyOf(
                Maps.transformValues(ask(cells), reply -> ModelCodec.decode(reply.getWork(), CellWork.class)));
    }

    /** What each consumer group has used of the cells that answer. */
    public Map<String, Long> cpuNanosByGroup(List<CellInfo> cells) {
        return ask(cells).values().stream()
                .collect(Collectors.toMap(WorkWire.WorkReply::getEngineId, reply -> reply, (one, same) -> one))
                .values()
                .stream()
                .flatMap(reply -> reply.getCpuNanosByGroupMap().entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
    }

    private Map<CellInfo, WorkWire.WorkReply> ask(List<CellInfo> cells) {
        return Poll.of(
                cells,
                cell -> WorkServiceGrpc.newFutureStub(channels.to(cell.address()))
                        .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS)
                        .report(WorkWire.WorkRequest.newBuilder()
                                .setCellId(cell.id())
                                .build()));
    }
}
