package dev.granary.protocol.cell;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.Operator;
import dev.granary.model.fragment.Profiled;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.arrow.ReceivedRows;
import dev.granary.protocol.arrow.RowSender;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.CellServiceGrpc;
import dev.granary.protocol.wire.CellWire;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Calls cells over gRPC. A call lasts as long as its cell answers probes. */
public final class CellClient implements Cells, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(CellClient.class.getName());
    private static final int HINT_SECONDS = 5;

    private final Channels channels;
    private final BufferAllocator allocator;
    private final CellMonitor monitor;
    private final ReplicaClient replicas;

    /**
     * Creates a client for any number of cells.
     *
     * @param allocator holds the batches that cells send
     */
    public CellClient(Channels channels, BufferAllocator allocator) {
        this(channels, allocator, Duration.ZERO);
    }

    /** A client whose callers may wait this long for a cell that has just gone. */
    public CellClient(Channels channels, BufferAllocator allocator, Duration restartWait) {
        this.channels = channels;
        this.allocator = allocator;
        this.replicas = new ReplicaClient(channels, restartWait);
        this.monitor = replicas.monitor();
    }

    /** Returns once the inputs are sent, without waiting for rows, so that one thread can start many cells. */
    @Override
    public ArrowReader execute(
            CellInfo cell, Fragment fragment, Map<Integer, ArrowReader> inputs, Cancellation cancellation) {
        Map<Integer, ArrowReader> ordered = new LinkedHashMap<>(inputs);
        CellWire.ExecuteRequest request = FragmentWire.encode(fragment)
                .setCellId(cell.id())
                .addAllInputIds(ordered.keySet())
                .build();
        CellCall call = new CellCall(cell, streamingStub(cell)::execute, cancellation).watching(cell, monitor);
        try {
            call.chunks().send(request.toByteString());
            VectorExchange.supply(fragment, call.chunks());
            ordered.values().forEach(input -> RowSender.send(input, call.chunks()));
            call.chunks().finishSending();
        } catch (RuntimeException failure) {
            call.end(false);
            throw GranaryException.from(failure);
        }
        return new FragmentRows(call, allocator);
    }

    private static final class FragmentRows extends ReceivedRows implements Timed, Profiled {
        private final CellCall call;
        private CellWire.@Nullable FragmentReport report;

        FragmentRows(CellCall call, BufferAllocator allocator) {
            super(call.chunks(), allocator);
            this.call = call;
        }

        @Override
        public long busyNanos() {
            return report().getBusyNanos();
        }

        @Override
        public List<Operator> operators() {
            return FragmentWire.operatorsIn(report());
        }

        private CellWire.FragmentReport report() {
            try {
                if (report == null) {
                    report = CellWire.FragmentReport.parseFrom(call.chunks().receive());
                }
                return report;
            } catch (InvalidProtocolBufferException failure) {
                throw GranaryException.from(failure);
            }
        }

        @Override
        protected void closeReadSource() {
            call.end(isFinished());
        }
    }

    @Override
    public Segment writeSegment(CellInfo cell, SegmentSpec spec, ArrowReader rows, Cancellation cancellation) {
        CellWire.WriteSegmentRequest request = CellWire.WriteSegmentRequest.newBuilder()
                .setCellId(cell.id())
                .setSpec(ModelCodec.encode(spec))
                .build();
        CellCall call = new CellCall(cell, streamingStub(cell)::writeSegment, cancellation).watching(cell, monitor);
        try {
            call.chunks().send(request.toByteString());
            RowSender.send(rows, call.chunks());
            call.chunks().finishSending();
            Segment segment = ModelCodec.decode(call.chunks().receive(), Segment.class);
            call.end(true);
            return segment;
        } catch (RuntimeException failure) {
            call.end(false);
            throw GranaryException.from(failure);
        }
    }

    @Override
    public ReplicaClient replicas() {
        return replicas;
    }

    @Override
    public void close() {
        replicas.close();
    }

    @Override
    public void preload(CellInfo cell, TableRead read) {
        CellWire.PreloadRequest request = CellWire.PreloadRequest.newBuilder()
                .setCellId(cell.id())
                .setRead(FragmentWire.encode(read))
                .build();
        hint(cell, "preload", stub -> stub.preload(request));
    }

    @Override
    public void discard(CellInfo cell, List<String> segmentIds) {
        CellWire.DiscardRequest request = CellWire.DiscardRequest.newBuilder()
                .setCellId(cell.id())
                .addAllSegmentIds(segmentIds)
                .build();
        hint(cell, "discard", stub -> stub.discard(request));
    }

    /** The callbacks only queue chunks, so a thread of their own would add nothing but latency. */
    private CellServiceGrpc.CellServiceStub streamingStub(CellInfo cell) {
        return CellServiceGrpc.newStub(channels.to(cell.address())).withExecutor(MoreExecutors.directExecutor());
    }

    private void hint(CellInfo cell, String what, Consumer<CellServiceGrpc.CellServiceBlockingStub> call) {
        if (monitor.healthOf(cell) == CellMonitor.Health.STALLED) {
            return;
        }
        try {
            call.accept(CellServiceGrpc.newBlockingStub(channels.to(cell.address()))
                    .withDeadlineAfter(HINT_SECONDS, TimeUnit.SECONDS));
        } catch (RuntimeException failure) {
            LOG.log(Level.WARNING, "Cell {0} did not {1} segments: {2}", new Object[] {cell.id(), what, failure});
        }
    }
}
