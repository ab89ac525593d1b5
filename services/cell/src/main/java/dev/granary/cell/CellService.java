package dev.granary.cell;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.Profiled;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.arrow.ChunkCall;
import dev.granary.protocol.arrow.ReceivedRows;
import dev.granary.protocol.arrow.RowSender;
import dev.granary.protocol.cell.FragmentWire;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.cell.VectorExchange;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.CellServiceGrpc;
import dev.granary.protocol.wire.CellWire;
import dev.granary.protocol.wire.CellWire.Chunk;
import dev.granary.protocol.wire.CellWire.Done;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** One cell over gRPC. */
final class CellService extends CellServiceGrpc.CellServiceImplBase {
    private final Cell cell;
    private final BufferAllocator allocator;
    private final Executor workers;
    private final Desk desk;
    private final VectorExchange vectors = new VectorExchange();

    private final FragmentTotals totals = new FragmentTotals();

    interface StreamHandler {
        void handle(ChunkCall call, Cancellation cancellation) throws InvalidProtocolBufferException;
    }

    /** @param workers gives each streaming call a thread, since gRPC's own must stay free to deliver chunks */
    CellService(Cell cell, BufferAllocator allocator, Executor workers, Desk desk) {
        this.desk = desk;
        this.cell = cell;
        this.allocator = allocator;
        this.workers = workers;
    }

    @Override
    public StreamObserver<Chunk> execute(StreamObserver<Chunk> caller) {
        return serve(caller, this::runFragment);
    }

    @Override
    public StreamObserver<Chunk> writeSegment(StreamObserver<Chunk> caller) {
        return serve(caller, this::storeSegment);
    }

    @Override
    public void preload(CellWire.PreloadRequest request, StreamObserver<Done> caller) {
        Statuses.answer(caller, () -> {
            // The cache takes whole files, and learns of deletes from reads.
            named(request.getCellId())
                    .preload(FragmentWire.decode(request.getRead(), deletions -> DeletionVector.NONE));
            return Done.getDefaultInstance();
        });
    }

    @Override
    public void discard(CellWire.DiscardRequest request, StreamObserver<Done> caller) {
        Statuses.answer(caller, () -> {
            named(request.getCellId()).discard(request.getSegmentIdsList());
            return Done.getDefaultInstance();
        });
    }

    @Override
    public void describeDesk(CellWire.DeskRequest request, StreamObserver<CellWire.Desk> caller) {
        Statuses.answer(caller, () -> {
            named(request.getCellId());
            return desk.describe();
        });
    }

    /** Runs a ticket's fragment. */
    void runPiece(Fragment fragment, Consumer<ByteString> receiver, Cancellation cancellation) {
        long start = System.nanoTime();
        cell.execute(
                fragment, Map.of(), true, cancellation, (rows, lastCheck) -> send(rows, receiver, lastCheck, start));
    }

    /** Returns for how many nanoseconds since its start the fragment was busy. */
    private long send(ArrowReader rows, Consumer<ByteString> receiver, Runnable lastCheck, long start) {
        long sending = RowSender.send(
                rows, receiver, batch -> totals.addBatch(batch.getLength(), batch.computeBodyLength()), lastCheck);
        long busy = System.nanoTime() - start - sending;
        totals.addFragment(busy);
        return busy;
    }

    private void runFragment(ChunkCall call, Cancellation cancellation) throws InvalidProtocolBufferException {
        CellWire.ExecuteRequest request = CellWire.ExecuteRequest.parseFrom(call.receive());
        Fragment fragment = FragmentWire.decode(request, vectors.receive(request, call));
        List<ReceivedRows> streams = new ArrayList<>();
        Map<Integer, List<ArrowReader>> inputs = new LinkedHashMap<>();
        for (int id : request.getInputIdsList()) {
            ReceivedRows stream = new ReceivedRows(call, allocator);
            streams.add(stream);
            inputs.put(id, List.of(stream));
        }
        long start = System.nanoTime();
        try {
            named(request.getCellId()).execute(fragment, inputs, false, cancellation, (rows, lastCheck) -> {
                long busy = send(rows, call::send, lastCheck, start);
                call.send(
                        FragmentWire.report(busy, ((Profiled) rows).operators()).toByteString());
            });
        } finally {
            streams.forEach(ReceivedRows::close);
        }
    }

    private void storeSegment(ChunkCall call, Cancellation cancellation) throws InvalidProtocolBufferException {
        CellWire.WriteSegmentRequest request = CellWire.WriteSegmentRequest.parseFrom(call.receive());
        Segment segment;
        try (ReceivedRows rows = new ReceivedRows(call, allocator)) {
            segment = named(request.getCellId())
                    .writeSegment(ModelCodec.decode(request.getSpec(), SegmentSpec.class), rows, cancellation);
        }
        try {
            call.send(ModelCodec.encode(segment));
        } catch (GranaryException callerGone) {
            cell.discard(List.of(segment.id()));
            throw callerGone;
        }
    }

    StreamObserver<Chunk> serve(StreamObserver<Chunk> caller, StreamHandler handler) {
        ServerCallStreamObserver<Chunk> responses = (ServerCallStreamObserver<Chunk>) caller;
        responses.disableAutoRequest();
        responses.request(ChunkCall.WINDOW_CHUNKS);
        ChunkCall call = new ChunkCall(
                responses, cause -> new GranaryException(ErrorCode.CANCELLED, "The statement was cancelled", cause));
        Cancellation cancellation = new Cancellation();
        responses.setOnCancelHandler(() -> {
            call.onError(new IllegalStateException("The caller went away"));
            cancellation.cancel();
        });
        workers.execute(() -> {
            try {
                handler.handle(call, cancellation);
                call.finishSending();
            } catch (Throwable failure) {
                // Even after an Error, the caller must not be left waiting.
                call.abort(GranaryException.from(failure), Statuses.toStatus(failure));
            }
        });
        return call;
    }

    FragmentTotals totals() {
        return totals;
    }

    /** An address can pass to another cell, which must not answer for the one that had it. */
    Cell named(String cellId) {
        if (!cellId.equals(cell.id())) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE, "Cell " + cellId + " cannot be reached: another cell has its address");
        }
        return cell;
    }
}
