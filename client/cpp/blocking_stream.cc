#include "client/cpp/blocking_stream.h"

#include <utility>

namespace tercet {

BlockingStream::BlockingStream(std::shared_ptr<grpc::ChannelInterface> channel,
                               const std::string& method, grpc::ClientContext& context)
    : stream_(grpc::GenericStub(std::move(channel)).PrepareCall(&context, method, &queue_)) {
  Step step;
  stream_->StartCall(&step);
  Await(step);
}

BlockingStream::~BlockingStream() {
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) continue;
}

bool BlockingStream::Read(grpc::ByteBuffer& message) {
  Step step;
  stream_->Read(&message, &step);
  return Await(step);
}

bool BlockingStream::Write(const grpc::ByteBuffer& message, bool last) {
  Step step;
  stream_->Write(message, last ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions(),
                 &step);
  return Await(step);
}

void BlockingStream::WritesDone() {
  Step step;
  stream_->WritesDone(&step);
  Await(step);
}

grpc::Status BlockingStream::Finish() {
  Step step;
  grpc::Status status;
  stream_->Finish(&status, &step);
  Await(step);
  return status;
}

// The reader and the writer share the queue. Whichever waits first polls it for both.
bool BlockingStream::Await(const Step& step) {
  std::unique_lock lock(mutex_);
  while (!step.done) {
    if (std::exchange(polling_, true)) {
      step_done_.wait(lock);
      continue;
    }
    lock.unlock();
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
    lock.lock();
    polling_ = false;
    *static_cast<Step*>(tag) = {true, ok};
    step_done_.notify_all();
  }
  return step.ok;
}

}  // namespace tercet
