// A client of Tercet that has nothing but generated stubs: go run . ADDRESS
//
// It makes a call of each style, and exits with an error at the first wrong answer.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	tercet "example/tercet/v1"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func expect[T comparable](what string, got, want T) {
	if got != want {
		log.Fatalf("%s: got %v, want %v", what, got, want)
	}
	fmt.Printf("%s: %v\n", what, got)
}

// The expected values are CPython's.
func parse(ctx context.Context, client tercet.ParseServiceClient) {
	results := must(client.Parse(ctx, &tercet.ParseRequest{
		Options: &tercet.ParseOptions{IncludeDump: true},
		Files:   []*tercet.SourceFile{{Source: []byte("pass")}, {Source: []byte("\nx = (")}},
	})).Results
	expect("tree", results[0].Dump, "Module(body=[Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=4)])")
	first := results[1].SyntaxErrors[0]
	expect("syntax error", fmt.Sprintf("%d:%d: %s", first.Line, first.Column, first.Message), "2:5: '(' was never closed")
}

// Streams more than one message may hold, and reads the replies while it writes.
func embed(ctx context.Context, client tercet.EmbedServiceClient) {
	const messages, texts = 20, 1000
	request := &tercet.StreamEmbedRequest{}
	for i := 0; i < texts; i++ {
		text := &tercet.EmbedInput_Text{Text: fmt.Sprintf("x = %d", i)}
		request.Inputs = append(request.Inputs, &tercet.EmbedInput{Content: text})
	}
	stream := must(client.StreamEmbed(ctx))
	go func() {
		// If a send fails, Recv gives the reason.
		for i := 0; i < messages && stream.Send(request) == nil; i++ {
		}
		stream.CloseSend()
	}()
	var vectors [][]byte
	for {
		reply, err := stream.Recv()
		if err == io.EOF {
			break
		}
		for _, result := range must(reply, err).Results {
			vectors = append(vectors, result.Embedding)
		}
	}
	expect("vectors", len(vectors), messages*texts)
	expect("the same text has the same vector", bytes.Equal(vectors[1], vectors[texts+1]), true)
	expect("another text has the same vector", bytes.Equal(vectors[1], vectors[2]), false)
}

func verify(ctx context.Context, client tercet.VerifyServiceClient) {
	json := func(text string) *tercet.Output { return &tercet.Output{Kind: &tercet.Output_Json{Json: text}} }
	request := &tercet.VerifyRequest{
		Options: &tercet.VerifyOptions{Atol: proto.Float64(0.1)},
		Cases: []*tercet.VerifyCase{
			{Expected: json("[1.0, 2.0]"), Actual: json("[1.0, 2.05]")},
			{Expected: json("[1.0, 2.0]"), Actual: json("[1.0, 2.5]")},
		},
	}
	results := must(client.Verify(ctx, request)).Results
	expect("within tolerance", results[0].Verdict, tercet.Verdict_VERDICT_SAME)
	expect("first mismatch", results[1].FirstMismatch.GetPlace(), "$[1]")

	request.Options.Atol = proto.Float64(-1)
	_, err := client.Verify(ctx, request)
	expect("a negative tolerance", status.Code(err), codes.InvalidArgument)
}

func analyzePackage(ctx context.Context, client tercet.PackageServiceClient) {
	modules := must(client.AnalyzePackage(ctx, &tercet.AnalyzePackageRequest{Files: []*tercet.PackageFile{
		{Path: "shop/__init__.py", Content: []byte("from ._cart import total\n__all__ = ['total']")},
		{Path: "shop/_cart.py", Content: []byte("def total(prices): return sum(prices)")},
	}})).Modules
	expect("modules", modules[0].Name+" "+modules[1].Name, "shop shop._cart")
	for _, linked := range modules[0].Definitions {
		if linked.Definition.Name == "total" && linked.IsPublic {
			expect("a re-export", linked.Target, "shop._cart.total")
			return
		}
	}
	log.Fatal("shop.total is not in the API")
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	connection := must(grpc.Dial(os.Args[1], grpc.WithInsecure()))
	defer connection.Close()

	parse(ctx, tercet.NewParseServiceClient(connection))
	embed(ctx, tercet.NewEmbedServiceClient(connection))
	verify(ctx, tercet.NewVerifyServiceClient(connection))
	analyzePackage(ctx, tercet.NewPackageServiceClient(connection))
}
