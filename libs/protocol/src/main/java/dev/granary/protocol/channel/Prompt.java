package dev.granary.protocol.channel;

import io.grpc.MethodDescriptor;

/**
 * A service that can answer some calls without waiting for anything. Within a process they run on the caller's thread,
 * which saves two hand-overs, but where no deadline can end them.
 */
public interface Prompt {
    boolean answersAtOnce(MethodDescriptor<?, ?> method);
}
